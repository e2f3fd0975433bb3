// Keyboard shortcuts. A key presses whatever declares it in `aria-keyshortcuts`: a view, or an entry's button.

import { neighbour } from "./focus.js";

export function listenForKeys() {
  const help = document.getElementById("keys");
  document.getElementById("show-keys").onclick = () => help.showModal();
  const anywhere = { "?": () => help.showModal(), "/": search, j: () => step(1), k: () => step(-1) };
  const onEntry = { ArrowDown: () => step(1), ArrowUp: () => step(-1) };

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    const isOnEntry = target.matches(".entry");
    if (target.matches("input, textarea, select")) {
      if (key !== "Escape") return;
      document.querySelector("main").focus({ preventScroll: true });
    } else if (key in anywhere) {
      anywhere[key]();
    } else if (key in onEntry) {
      if (!isOnEntry || target.offsetHeight > innerHeight) return; // A long one is read by scrolling.
      onEntry[key]();
    } else {
      const declared = `[aria-keyshortcuts="${CSS.escape(key)}"]`;
      const control =
        target.closest(".entry")?.querySelector(declared) ?? document.querySelector(`nav ${declared}:not([hidden])`);
      if (!control || event.repeat || (key === "Enter" && !isOnEntry)) return;
      control.click();
    }
    event.preventDefault();
  });
}

function step(by) {
  const next = neighbour(document.activeElement.closest(".entry"), by);
  (next ?? (by < 0 ? document.querySelector("[type=search]") : null))?.focus();
}

function search() {
  const field = document.querySelector("[name=query]");
  if (field) {
    field.focus();
    field.select();
  } else {
    addEventListener("hashchange", search, { once: true });
    document.querySelector("nav [data-view=memories]").click();
  }
}
