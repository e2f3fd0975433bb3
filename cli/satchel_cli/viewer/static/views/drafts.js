// Every unsaved edit, wherever it was begun. Its memory may be filtered out there, or gone.

import { allDrafts } from "../drafts.js";
import { h } from "../dom.js";
import { memoryEntry } from "../entry.js";
import { emptyState, heading } from "../feedback.js";
import { highlightEntry } from "../highlight.js";
import { reviewCard } from "./review.js";

const ENTRIES = { memory: memoryEntry, highlight: highlightEntry, write: reviewCard };

export function draftsView() {
  const entries = allDrafts().map(({ kind, item }) => ENTRIES[kind](item));
  return [
    heading("Drafts", "Edits that you have begun in this tab, and not saved."),
    entries.length ? h("div.cards", {}, entries) : emptyState("No drafts", "Everything is saved."),
  ];
}
