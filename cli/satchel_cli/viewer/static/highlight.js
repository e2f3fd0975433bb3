// One highlight on the page: a dated quotation that leads to its chat, with what can be done to it.

import { address } from "./address.js";
import { ask } from "./api.js";
import { button, fill, h, link } from "./dom.js";
import { draftOf, dropDraft } from "./drafts.js";
import { openEditor } from "./editor.js";
import { pinnedBadge, queuedBadge } from "./facts.js";
import { action, attempt, notice, settle, tellFate } from "./feedback.js";
import { forgetInDialog, offerOutdated } from "./forgetting.js";
import { day, excerpt, memoryText, visible } from "./text.js";

const DAY_MILLISECONDS = 86_400_000;
const LONGEST_SHOWN = 700;

// In characters as Python counts them, like a highlight's `start`.
const lengthOf = (text) => [...text].length;

// The sources are fetched one by one in the background, so that a highlight can be changed while the service is down.
const sources = new Map();
let fetching = Promise.resolve();

function fetchSource(highlight, entry) {
  sources.delete(highlight.source);
  const fetchOne = async () => {
    if (entry.isConnected && !sources.has(highlight.source))
      sources.set(highlight.source, await ask("source", { highlight }));
  };
  fetching = fetching.then(fetchOne).catch(() => {}); // A change then fails with the cause, and keeps its draft.
}

export function highlightEntry(highlight) {
  const entry = h("article.entry.quote", { tabIndex: -1 });
  const key = () => `highlight ${highlight.source} ${highlight.text}`;

  function draw() {
    const { text, source, space, session, start, pinned } = highlight;
    const place = address("chat", { id: session, at: source, space, quote: `${start}-${start + lengthOf(text)}` });
    const facts = [
      highlight.due && dueBadge(highlight.due),
      link(`${day(highlight.said_at)}, ${session ? "in a chat" : "saved"}`, place, { key: "Enter" }),
      highlight.about && h("bdi", {}, "about ", visible(highlight.about)),
      highlight.always && h("span", {}, "for every chat"),
      pinned && pinnedBadge(),
      highlight.queued && queuedBadge(),
    ];
    const actions = [
      button("Correct", () => edit(), { kind: "quiet", key: "e" }),
      action(entry, pinned ? "Unpin" : "Pin", "p", pin),
      action(entry, "Dismiss", "d", dismiss),
      action(entry, "Forget", "f", () => forgetInDialog("Forget this?", { id: source, space, words: text })),
    ];
    entry.dataset.memory = source;
    entry.classList.remove("settled");
    entry.style.height = "";
    return fill(entry, memoryText(text), h("footer", {}, h("p.facts", {}, facts), h("div.actions", {}, actions)));
  }

  const redraw = () => draw().focus({ preventScroll: true });

  async function amend(verb, more = {}) {
    const saved = await ask("amend", { highlight, action: verb, seen: sources.get(highlight.source), ...more });
    if (saved.conflict || saved.state === "refused") return saved;
    const before = highlight;
    highlight = { ...before, ...saved.highlight, queued: saved.state === "queued" };
    if (verb === "pin" || verb === "unpin") highlight.pinned = verb === "pin";
    if (saved.state === "delivered") {
      sources.delete(before.source); // It may now have another source.
      fetchSource(highlight, entry);
    }
    for (const other of document.querySelectorAll(".quote")) {
      if (other !== entry) other.dispatchEvent(new CustomEvent("amended", { detail: { before, after: highlight } }));
    }
    dispatchEvent(new Event("memorychange"));
    return saved;
  }

  // Quotations from one message share its pin, and a correction moves those that follow it.
  function followSibling({ detail: { before, after } }) {
    if (before.source !== highlight.source) return;
    if (after.source === highlight.source) highlight.pinned = after.pinned;
    if (before.start < highlight.start) highlight.start += lengthOf(after.text) - lengthOf(before.text);
    if (!entry.matches(".settled") && !entry.querySelector(".editor")) draw();
  }

  async function pin() {
    const saved = await amend(highlight.pinned ? "unpin" : "pin");
    redraw();
    tellFate(saved, highlight.pinned ? "Pinned" : "Unpinned");
  }

  async function dismiss() {
    const saved = await amend("dismiss");
    const undo = action(entry, "Undo", "u", restore);
    if (saved.state !== "refused") settle(entry, "Dismissed. What was said can still be found and recalled.", undo);
    tellFate(saved, "Dismissed");
  }

  async function restore() {
    const saved = await amend("restore");
    if (saved.state !== "refused") redraw();
    tellFate(saved, "Restored");
  }

  function edit({ quietly, note, cancel = redraw } = {}) {
    const save = ({ text }) => (text ? attempt(entry, () => correct(text)) : redraw());
    return openEditor(entry, {
      key: key(),
      kind: "highlight",
      item: highlight,
      text: highlight.text,
      note,
      quietly,
      save,
      cancel,
    });
  }

  async function correct(text) {
    const draft = key();
    const { source: id, space, text: old } = highlight;
    const saved = await amend("correct", { text });
    if (saved.conflict) return showConflict(saved.conflict);
    dropDraft(draft);
    redraw();
    tellFate(saved, "Corrected");
    offerOutdated(saved, { id, space, old, new: highlight.text });
  }

  // The sentence is no longer in its source, so there is nothing to overwrite.
  function showConflict(source) {
    const advice = "Nothing was saved. Copy what you want to keep, then cancel and correct it again. It now says:";
    const now = h("blockquote", {}, excerpt({ ...source, passage_at: highlight.start }, LONGEST_SHOWN));
    const cancel = () => {
      redraw();
      dispatchEvent(new Event("highlightstale"));
    };
    edit({ note: notice("bad", "This was changed elsewhere while you were editing.", advice, now), cancel });
  }

  entry.addEventListener("amended", followSibling);
  entry.addEventListener("sent", () => (highlight.queued = false));
  fetchSource(highlight, entry);
  draw();
  return draftOf(key()) ? edit({ quietly: true }) : entry;
}

function dueBadge(due) {
  const noon = `${due}T12:00`;
  const days = Math.round((new Date(noon) - new Date().setHours(12, 0, 0, 0)) / DAY_MILLISECONDS);
  if (days < 0) return h("span.badge.bad", {}, `Was due ${day(noon)}`);
  if (days === 0) return h("span.badge.good", {}, "Today");
  if (days === 1) return h("span.badge.good", {}, "Tomorrow");
  return h("span.badge.good", {}, days < 7 ? `In ${days} days` : `By ${day(noon)}`);
}
