// One memory on the page, with what can be done to it.

import { ask } from "./api.js";
import { button, fill, h, select } from "./dom.js";
import { draftOf, dropDraft, keepDraft } from "./drafts.js";
import { openEditor } from "./editor.js";
import { facts } from "./facts.js";
import { action, attempt, notice, tellFate } from "./feedback.js";
import { forgetInDialog, offerOutdated } from "./forgetting.js";
import { can } from "./profile.js";
import { formatTags, parseTags } from "./tags.js";
import { TYPES, excerpt, memoryText } from "./text.js";

const LONGEST_SHOWN = 700;

export function memoryEntry(memory, { inChat = false } = {}) {
  const entry = h("article.entry", { tabIndex: -1 });
  const key = () => `memory ${memory.id} ${memory.space}`;
  let isOpen = false;

  function draw() {
    const isLong = !isOpen && memory.text.length > LONGEST_SHOWN;
    const text = excerpt(memory, isLong ? LONGEST_SHOWN : Infinity);
    if (isLong) text.append(" ", button("Read all", readAll, { kind: "link" }));
    const actions = [
      can("pin") && action(entry, memory.pinned ? "Unpin" : "Pin", "p", pin),
      can("get") && !memory.excerpt && button("Edit", () => edit(), { kind: "quiet", key: "e" }),
      action(entry, "Forget", "f", () => forgetInDialog("Forget this memory?", { memory })),
    ];
    entry.classList.toggle("faded", memory.status !== "active");
    return fill(entry, text, h("footer", {}, facts(memory, { inChat }), h("div.actions", {}, actions)));
  }

  const redraw = () => draw().focus({ preventScroll: true });

  function readAll() {
    isOpen = true;
    redraw();
  }

  async function pin() {
    const saved = await ask("change", { seen: memory, changes: { pinned: !memory.pinned } });
    show(saved, memory.pinned ? "Unpinned" : "Pinned");
  }

  function show(saved, done) {
    if (saved.state !== "refused") {
      memory = { ...saved.memory, marks: saved.memory.text === memory.text ? memory.marks : [] };
      entry.dataset.memory = memory.id;
      dispatchEvent(new Event("memorychange"));
    }
    redraw();
    tellFate(saved, done);
  }

  function edit({ note, quietly } = {}) {
    const seen = draftOf(key())?.item ?? memory;
    const type = Object.assign(select("Type", Object.entries(TYPES), seen.type), { name: "type" });
    const tags = h("input", {
      name: "tags",
      dir: "auto",
      "aria-label": "Tags",
      placeholder: "Tags, with commas",
      value: formatTags(seen.labels),
    });
    const fields = can("pin") ? [type, tags] : [];
    const save = (values) => (Object.keys(values).length ? attempt(entry, () => change(seen, values)) : redraw());
    return openEditor(entry, {
      key: key(),
      kind: "memory",
      item: seen,
      text: seen.text,
      fields,
      note,
      quietly,
      save,
      cancel: redraw,
    });
  }

  async function change(seen, { text, type, tags }) {
    const changes = { text: text?.trim(), type, tags: tags === undefined ? undefined : parseTags(tags) };
    const saved = await ask("change", { seen, changes });
    if (saved.conflict) return showConflict(saved.conflict);
    dropDraft(key());
    show(saved, "Saved");
    if (text) offerOutdated(saved, { id: memory.id, space: memory.space, old: seen.text, new: memory.text });
  }

  // Saving again then overwrites what has now been seen, and cancelling shows it.
  function showConflict(current) {
    memory = current;
    keepDraft(key(), { ...draftOf(key()), item: current });
    const advice = "Nothing was saved. Save again to overwrite it, or cancel to keep it. It now says:";
    const now = h("blockquote", {}, memoryText(current.text), facts(current, { inChat: true }));
    edit({ note: notice("bad", "This was changed elsewhere while you were editing.", advice, now) });
  }

  entry.dataset.memory = memory.id;
  entry.addEventListener("sent", () => (memory.queued = false));
  return draftOf(key()) ? edit({ quietly: true }) : draw();
}
