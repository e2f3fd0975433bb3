// The controls that filter a view. What they hold is in the address.

import { here, setFilters } from "../address.js";
import { fill, h, select } from "../dom.js";
import { can, loadSpaces, profile } from "../profile.js";

const TYPING_MILLISECONDS = 200;
const EVERY_SPACE = "*";

export function scope() {
  const { space, from, to } = here();
  return {
    space: space && space !== EVERY_SPACE ? space : null,
    all_spaces: space === EVERY_SPACE,
    since: midnight(from, 0),
    until: midnight(to, 1),
  };
}

// Enter and Down search at once, and go to the first result. `search` resolves when the results are drawn.
export function searchField(label, search, signal) {
  let typing;
  const run = () => {
    clearTimeout(typing);
    setFilters({ q: field.value }, { typing: Boolean(here().q) });
    return search();
  };
  const oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(run, TYPING_MILLISECONDS);
  };
  const onkeydown = async (event) => {
    if (!["Enter", "ArrowDown"].includes(event.key) || event.isComposing) return;
    event.preventDefault();
    const typed = field.value;
    await run();
    const first = document.querySelector(".entry:has(mark)") ?? document.querySelector(".entry");
    if (document.activeElement === field && field.value === typed) first?.focus();
  };
  const properties = { name: "query", type: "search", autocomplete: "off", spellcheck: false, "aria-label": label };
  const field = h("input", { ...properties, dir: "auto", value: here().q ?? "", placeholder: label, oninput, onkeydown });
  signal.addEventListener("abort", () => clearTimeout(typing));
  return h("div.query", {}, field, h("kbd", {}, "/"));
}

export function chips(label, name, choices, onChange) {
  const chip = ([value, text]) => {
    const onclick = ({ target }) => {
      for (const other of target.parentNode.children) other.ariaPressed = other === target;
      setFilters({ [name]: value });
      onChange();
    };
    return h("button.chip", { type: "button", value, "aria-pressed": value === (here()[name] ?? ""), onclick }, text);
  };
  return h("div.chips", { role: "group", "aria-label": label }, choices.map(chip));
}

export function dayFields(onChange) {
  return [
    ["from", "From"],
    ["to", "To"],
  ].map(([name, label]) => {
    const oninput = ({ target }) => {
      if (!target.validity.valid) return; // The year is still being typed.
      target.classList.toggle("set", target.value !== "");
      setFilters({ [name]: target.value }, { typing: true });
      onChange();
    };
    const value = here()[name] ?? "";
    const properties = { name, type: "date", min: "1901-01-01", max: "2998-12-31", value, oninput };
    return h("label", {}, label, h(value ? "input.set" : "input", properties));
  });
}

export function spacePicker(onChange) {
  if (!can("spaces")) return null;
  const label = h("label.space");
  const onchange = ({ target }) => {
    setFilters({ space: target.value });
    onChange();
  };
  const picker = select("Whose", [], "", onchange);
  const draw = () => {
    const named = profile.spaces.map(({ name, title }) => [name, title]);
    const choices = [["", "Yours"], [EVERY_SPACE, "Everyone’s"], ...named];
    fill(
      picker,
      choices.map(([value, text]) => h("option", { value }, text)),
    ).value = here().space ?? "";
  };
  draw();
  loadSpaces().then(draw, () => {}); // The list below reports a service that is down.
  return fill(label, "Whose", picker);
}

function midnight(day, daysLater) {
  const moment = new Date(`${day}T00:00`);
  if (!/^\d{4}-\d\d-\d\d$/.test(day) || Number.isNaN(moment.getTime())) return null;
  moment.setDate(moment.getDate() + daysLater);
  return moment.toISOString();
}
