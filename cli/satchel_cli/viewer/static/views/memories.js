// Memories by date, or by how well they match.

import { address, here } from "../address.js";
import { fill, h, link } from "../dom.js";
import { memoryEntry } from "../entry.js";
import { emptyState, heading } from "../feedback.js";
import { ledger } from "../ledger.js";
import { can, profile } from "../profile.js";
import { TYPES, counted } from "../text.js";
import { chips, dayFields, scope, searchField, spacePicker } from "./filters.js";

export function memoriesView(signal) {
  const { elements, load } = memoryLedger(signal);
  const results = h("div");

  async function refresh() {
    const { q = "", kind } = here();
    const question = {
      ...scope(),
      query: q.trim(),
      type: Object.hasOwn(TYPES, kind) ? kind : null,
      pinned: kind === "pinned",
    };
    if (!can("list") && !question.query && !question.pinned) {
      return fill(results, emptyState("Search to begin", `${profile.service} cannot list its memories.`));
    }
    if (!results.contains(elements[0])) fill(results, elements);
    await load(question);
  }

  const kinds = [["", "All"], ...(can("pin") ? [["pinned", "Pinned"]] : []), ...Object.entries(TYPES)];
  const filters = [
    searchField("Search memories", refresh, signal),
    chips("Type", "kind", kinds, refresh),
    h("div.row", {}, spacePicker(refresh), dayFields(refresh)),
  ];
  refresh();
  return [heading("Memories"), h("div.filters", { role: "search" }, filters), results];
}

export function memoryLedger(signal) {
  const keyOf = ({ id, space }) => `${id} ${space}`;
  return ledger({
    route: "find",
    items: "memories",
    keyOf,
    draw: memoryEntry,
    order: inReadingOrder,
    tally,
    nothing,
    signal,
  });
}

// A day's messages of one chat stand together, oldest first. Among search results, only those of one turn do.
function inReadingOrder(memories, { query }) {
  const groupOf = ({ id, origin, said_at }) =>
    origin.role && origin.session ? `${new Date(said_at).toDateString()} ${query ? origin.turn : origin.session}` : id;
  const earliestFirst = (a, b) =>
    new Date(a.said_at) - new Date(b.said_at) || (b.origin.role === "user") - (a.origin.role === "user");
  return [...Map.groupBy(memories, groupOf).values()].flatMap((group) => group.reverse().sort(earliestFirst));
}

function tally({ query }, count, hasMore) {
  if (!query || !count) return "";
  const forget = link("Forget this subject…", address("forget", { space: here().space }));
  forget.onclick = () => sessionStorage.setItem("subject", query);
  return [`${counted(count, "match", "matches")}${hasMore ? " so far" : ""}, the best first. `, forget];
}

function nothing({ query, type, pinned, space, since, until }) {
  if (query || type || pinned || space || since || until)
    return emptyState("Nothing matches", "Try other words, or fewer filters.");
  return emptyState("Nothing remembered yet", "Chat with Hermes, or bring old chats with `satchel import --history`.");
}
