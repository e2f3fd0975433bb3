// Where the reader is on the page.

export const isEditing = () => Boolean(document.activeElement.closest(".editor, dialog"));

// The entry `by` places after this one. With no entry, the first.
export function neighbour(entry, by) {
  const entries = [...document.querySelectorAll(".entry")];
  return entry ? entries[entries.indexOf(entry) + by] : entries[0];
}

// Coming back from a chat, the reader is put on the entry that led there. These two do that.
export function noteLinkFollowed({ target }) {
  const link = target.closest(".entry a");
  if (link) history.replaceState({ leftBy: link.hash }, "");
}

export function returnToEntry() {
  const left = [...document.querySelectorAll(".entry a")].find((link) => link.hash === history.state?.leftBy);
  left?.closest(".entry").focus();
}
