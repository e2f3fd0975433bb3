// The form in which a memory, a highlight or a write that waits for review is edited.

import { button, h } from "./dom.js";
import { draftOf, dropDraft, keepDraft } from "./drafts.js";
import { confirmed } from "./feedback.js";
import { memoryText } from "./text.js";

// `save` gets the fields that were changed, by name. Untouched text is left out, since a browser rewrites the line
// endings of any text that it is given. Whoever saves also drops the draft.
// `key`, `kind` and `item` are those of the draft. `quietly` leaves the focus where it is.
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
  // A save ends by drawing the entry anew, which would lose what was typed meanwhile.
  const lock = (isLocked) => {
    for (const control of controls) {
      if (control.matches("select")) control.disabled = isLocked;
      else control.readOnly = isLocked;
    }
  };
  const onsubmit = async (event) => {
    event.preventDefault();
    area.setCustomValidity(area.value.trim() ? "" : "Write something, or cancel.");
    if (area.readOnly || !area.reportValidity()) return;
    lock(true);
    await save(changed());
    lock(false);
  };
  const leave = async () => {
    const discarding = {
      question: "Discard your changes?",
      quoted: memoryText(area.value),
      consequence: "They have not been saved.",
      yes: "Discard",
      no: "Keep editing",
    };
    if (draftOf(key) && !(await confirmed(discarding))) return;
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
