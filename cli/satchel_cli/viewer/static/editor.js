// The form in which a memory, a highlight or a write that waits for review is edited.

import { button, h } from "./dom.js";
import { draftOf, dropDraft, keepDraft } from "./drafts.js";
import { confirmed } from "./feedback.js";
import { memoryText } from "./text.js";

// `save` gets the fields that were changed, by name. Untouched text is left out, since a browser rewrites the line
// endings of any text that it is given. Whoever saves also drops the draft.
export function openEditor(entry, { key, kind, item, text, fields = [], note, verb = "Save", save, cancel, quietly }) {
  const area = h("textarea", { name: "text", "aria-label": "Text", value: text, dir: "auto", spellcheck: false });
  const controls = [area, ...fields];
  const untouched = controls.map((control) => control.value);
  const changed = () =>
    Object.fromEntries(
      controls.filter(({ value }, at) => value !== untouched[at]).map(({ name, value }) => [name, value]),
    );
  for (const control of controls) control.value = draftOf(key)?.values[control.name] ?? control.value;

  const oninput = () => {
    area.setCustomValidity("");
    const values = changed();
    if (Object.keys(values).length) keepDraft(key, { kind, item, values });
    else dropDraft(key);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    area.setCustomValidity(area.value.trim() ? "" : "Write something, or cancel.");
    if (area.reportValidity()) save(changed());
  };
  const leave = async () => {
    const question = [
      "Discard your changes?",
      memoryText(area.value),
      "They have not been saved.",
      "Discard",
      "Keep editing",
    ];
    if (draftOf(key) && !(await confirmed(...question))) return;
    dropDraft(key);
    cancel();
  };
  const onkeydown = (event) => {
    event.stopPropagation();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault(); // Or the same key would close the question that it opens.
    leave();
  };
  const buttons = h("div.buttons", {}, button("Cancel", leave), h("button.button.primary", {}, verb));
  const form = h("form.editor", { oninput, onsubmit, onkeydown }, note, area, h("div.row", {}, fields, buttons));
  entry.replaceChildren(form);
  if (!quietly) area.focus();
  return entry;
}
