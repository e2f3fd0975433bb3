// The form in which a memory, or a write that waits for review, is edited.

import { button, h } from "./dom.js";

// `save` gets the new text, or undefined if it is untouched: a browser rewrites line endings in any text it is given.
export function openEditor(entry, { text, fields = [], verb = "Save", save, cancel }) {
  const area = h("textarea", { "aria-label": "Text", value: text, dir: "auto", required: true, spellcheck: false });
  const untouched = area.value;
  const onsubmit = (event) => {
    event.preventDefault();
    area.setCustomValidity(area.value.trim() ? "" : "Write something, or cancel.");
    if (area.reportValidity()) save(area.value === untouched ? undefined : area.value.trim());
  };
  const onkeydown = (event) => {
    event.stopPropagation();
    if (event.key === "Escape" && !event.isComposing) cancel();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  const buttons = h("div.buttons", {}, button("Cancel", cancel), h("button.button.primary", {}, verb));
  const form = h("form.editor", { onsubmit, onkeydown, noValidate: true }, area, h("div.row", {}, fields, buttons));
  entry.replaceChildren(form);
  area.focus();
}
