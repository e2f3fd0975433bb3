// Unsaved edits. They last through filtering, other views and a reload; closing the tab asks first.
// A draft holds what was typed (`values`), and the `item` of the given `kind` as it was when the edit began.

const drafts = new Map(JSON.parse(sessionStorage.getItem("drafts") ?? "[]"));

export const draftOf = (key) => drafts.get(key);

export const allDrafts = () => [...drafts.values()];

export function keepDraft(key, draft) {
  drafts.set(key, draft);
  store();
}

export function dropDraft(key) {
  if (drafts.delete(key)) store();
}

export function dropDraftsOf(memoryIds) {
  for (const [key, { item }] of drafts) if (memoryIds.has(item.id ?? item.source)) dropDraft(key);
}

export function watchDrafts() {
  addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());
  store();
}

function store() {
  const count = document.getElementById("drafts");
  count.textContent = drafts.size;
  count.parentNode.hidden = !drafts.size;
  try {
    sessionStorage.setItem("drafts", JSON.stringify([...drafts]));
  } catch {
    // The storage is full. The drafts are still in this page, which asks before it goes.
  }
}
