// Keyboard shortcuts. A key presses whatever declares it in `aria-keyshortcuts`: a view, or an entry's button.

export function listenForKeys() {
  const help = document.getElementById("keys");
  document.getElementById("show-keys").onclick = () => help.showModal();
  const actions = { "?": () => help.showModal(), "/": search, j: () => step(1), k: () => step(-1) };

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (event.target.matches("input, textarea, select")) {
      if (event.key !== "Escape") return;
      document.querySelector("main").focus({ preventScroll: true });
    } else if (event.key in actions) {
      actions[event.key]();
    } else {
      const declared = `[aria-keyshortcuts="${CSS.escape(event.key)}"]`;
      const entry = event.target.closest(".entry");
      const control = entry?.querySelector(declared) ?? document.querySelector(`nav ${declared}`);
      if (!control || event.repeat) return;
      control.click();
    }
    event.preventDefault();
  });
}

export function neighbour(entry, by) {
  const entries = [...document.querySelectorAll(".entry")];
  return entry ? entries[entries.indexOf(entry) + by] : entries[0];
}

function step(by) {
  neighbour(document.activeElement.closest(".entry"), by)?.focus();
}

function search() {
  const field = document.querySelector("[name=query]");
  if (field) {
    field.focus();
    field.select();
  } else {
    addEventListener("hashchange", search, { once: true });
    location.hash = "memories";
  }
}
