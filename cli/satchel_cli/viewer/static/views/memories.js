// Memories by date, or by how well they match. Pages are fetched as they are scrolled to.

import { latestOnly } from "../api.js";
import { button, fill, h } from "../dom.js";
import { memoryEntry } from "../entry.js";
import { emptyState, heading, notice } from "../feedback.js";
import { can, noteService, profile } from "../profile.js";
import { dateLabel } from "../text.js";
import { filters, isFiltered, wanted } from "./filters.js";

const LARGEST_PROFILE = 100;

export function memoriesView() {
  const ask = latestOnly();
  const [summary, ledger, end] = [h("div.summary", { "aria-live": "polite" }), h("div.ledger"), h("div.end")];
  const nearEnd = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && seen.at(-1).target.click(), {
    rootMargin: "600px",
  });
  const listed = new Set();

  async function load(question) {
    nearEnd.disconnect();
    ledger.ariaBusy = !question.cursor;
    const page = await fetchPage(question);
    ledger.ariaBusy = false;
    if (!question.cursor) {
      listed.clear();
      fill(ledger);
    }
    page.memories.forEach(add);
    const retry = page.problem && trouble(page, () => load(question));
    const older = page.cursor && button("Show older", () => load({ ...question, cursor: page.cursor }));
    fill(summary, !question.cursor && (retry || tally(question, listed.size)));
    fill(end, question.cursor && retry, older, !page.problem && !page.cursor && !listed.size && nothing(question));
    if (older) nearEnd.observe(older);
    if (!needsListing(question)) noteService(!page.problem);
  }

  async function fetchPage(question) {
    try {
      const page = await ask("find", question);
      // A service that cannot list still has what is queued for it to show.
      return needsListing(question) ? { ...page, problem: null } : page;
    } catch (error) {
      return { memories: [], problem: error.message };
    }
  }

  function add(memory) {
    const [key, day] = [`${memory.id} ${memory.space}`, new Date(memory.said_at).toDateString()];
    if (listed.has(key)) return;
    listed.add(key);
    if (ledger.lastChild?.dataset.day !== day) {
      ledger.append(h("section.day", { "data-day": day }, dateLabel(memory.said_at), h("div")));
    }
    ledger.lastChild.lastChild.append(memoryEntry(memory, remove));
  }

  function remove(entry) {
    (entry.parentNode.children.length > 1 ? entry : entry.closest(".day")).remove();
    if (!ledger.hasChildNodes()) load(wanted());
  }

  load(wanted());
  return [heading("Memories"), filters(() => load(wanted())), summary, ledger, end];
}

const needsListing = (question) => !can("list") && !question.query && !question.pinned;

// Only a listing has further pages.
function tally({ query, pinned }, count) {
  if (query && count) return h("p", {}, count === 1 ? "The best match" : `The ${count} best matches`);
  return pinned && count >= LARGEST_PROFILE && h("p", {}, `The newest ${count}. Search to find other pinned memories.`);
}

function trouble({ problem, memories }, retry) {
  const title = memories.length ? "Only what is queued on this machine is shown." : "Memories could not be read.";
  return notice("bad", title, problem, button("Try again", retry));
}

function nothing(question) {
  if (needsListing(question)) return emptyState("Search to begin", `${profile.service} cannot list its memories.`);
  if (isFiltered()) return emptyState("Nothing matches", "Try other words, or fewer filters.");
  return emptyState("Nothing remembered yet", "Chat with Hermes, or bring old chats with `satchel import --history`.");
}
