// The search field and filters above the memories. What they hold lasts while other views are visited.

import { fill, h, select } from "../dom.js";
import { can, loadSpaces, profile } from "../profile.js";
import { TYPES } from "../text.js";

const TYPING_MILLISECONDS = 200;
const EVERY_SPACE = "*";
const DATE = { type: "date", min: "1901-01-01", max: "2998-12-31" };
const chosen = { query: "", kind: "", space: "", from: "", to: "" };

export const isFiltered = () => Object.values(chosen).some((value) => value.trim());

export function wanted() {
  return {
    query: chosen.query.trim(),
    type: chosen.kind in TYPES ? chosen.kind : null,
    pinned: chosen.kind === "pinned",
    space: chosen.space && chosen.space !== EVERY_SPACE ? chosen.space : null,
    all_spaces: chosen.space === EVERY_SPACE,
    since: midnight(chosen.from, 0),
    until: midnight(chosen.to, 1),
  };
}

export function filters(onChange) {
  let typing;
  const soon = (name, wait) => (event) => {
    chosen[name] = event.target.validity.valid ? event.target.value : "";
    event.target.classList.toggle("set", chosen[name] !== "");
    clearTimeout(typing);
    typing = setTimeout(onChange, wait);
  };
  const field = (name, properties) => {
    const oninput = soon(name, TYPING_MILLISECONDS);
    return h(chosen[name] ? "input.set" : "input", { name, value: chosen[name], oninput, ...properties });
  };
  const day = (name, label) => h("label", {}, label, field(name, DATE));
  const query = field("query", {
    type: "search",
    placeholder: "Search by words, or ask a question",
    "aria-label": "Search memories",
    autocomplete: "off",
    spellcheck: false,
  });
  const choices = [["", "All"], ...(can("profile") ? [["pinned", "Pinned"]] : []), ...Object.entries(TYPES)];
  const chip = ([kind, label]) => {
    const onclick = (event) => {
      for (const other of event.target.parentNode.children) other.ariaPressed = other === event.target;
      soon("kind", 0)(event);
    };
    return h("button.chip", { type: "button", value: kind, "aria-pressed": kind === chosen.kind, onclick }, label);
  };
  return h(
    "div.filters",
    { role: "search" },
    h("div.query", {}, query, h("kbd", {}, "/")),
    h("div.chips", { role: "group", "aria-label": "Type" }, choices.map(chip)),
    h("div.row", {}, can("spaces") && spacePicker(soon("space", 0)), day("from", "From"), day("to", "To")),
  );
}

function spacePicker(onchange) {
  const label = h("label.space");
  const draw = () => {
    const named = profile.spaces.map(({ name, title }) => [name, title]);
    const choices = [["", "Yours"], [EVERY_SPACE, "Everyone’s"], ...named];
    fill(label, "Space", select("Space", choices, chosen.space, onchange));
  };
  draw();
  loadSpaces().then(draw, () => {}); // The list below reports a service that is down.
  return label;
}

function midnight(day, daysLater) {
  if (!day) return null;
  const moment = new Date(`${day}T00:00`);
  moment.setDate(moment.getDate() + daysLater);
  return moment.toISOString();
}
