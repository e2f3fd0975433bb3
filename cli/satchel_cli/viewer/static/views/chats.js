// The chats, the latest first; or the messages in them that match a search.

import { address, here } from "../address.js";
import { fill, h, link } from "../dom.js";
import { spaceLabel } from "../facts.js";
import { emptyState, heading } from "../feedback.js";
import { ledger } from "../ledger.js";
import { day, timeOfDay, visible } from "../text.js";
import { dayFields, scope, searchField, spacePicker } from "./filters.js";
import { memoryLedger } from "./memories.js";

export function chatsView(signal) {
  const keyOf = ({ session, space }) => `${session} ${space}`;
  const chats = ledger({ route: "chats", items: "chats", keyOf, draw: chatEntry, nothing, signal });
  const messages = memoryLedger(signal);
  const results = h("div");

  function refresh() {
    const query = (here().q ?? "").trim();
    const { elements, load } = query ? messages : chats;
    if (!results.contains(elements[0])) fill(results, elements);
    return load(query ? { ...scope(), query, type: "episode" } : scope());
  }

  const filters = [
    searchField("Search chats", refresh, signal),
    h("div.row", {}, spacePicker(refresh), dayFields(refresh)),
  ];
  refresh();
  return [heading("Chats"), h("div.filters", { role: "search" }, filters), results];
}

function chatEntry({ session, space, title, began_at, said_at, latest, latest_role }) {
  const open = link(visible(title), address("chat", { id: session, space }), { kind: "cover", key: "Enter" });
  const facts = [
    h("span", {}, day(began_at) === day(said_at) ? timeOfDay(began_at) : `Since ${day(began_at)}`),
    spaceLabel(space),
  ];
  const ending = latest && h("p.ending", {}, latest_role === "assistant" && "Hermes: ", h("bdi", {}, visible(latest)));
  return h("article.entry.chat", { tabIndex: -1 }, h("p.text", { dir: "auto" }, open), ending, h("p.facts", {}, facts));
}

function nothing({ space, since, until }) {
  if (space || since || until) return emptyState("No chat matches", "Try other days, or fewer filters.");
  return emptyState("No chats yet", "Chat with Hermes, or bring old chats with `satchel import --history`.");
}
