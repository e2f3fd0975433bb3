// Builds elements. Every string becomes a text node, so nothing that was remembered can become markup.

export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  fill(element, children);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

// Children that are false, null or empty are left out, so `condition && child` works.
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

// `key` is the shortcut that presses it while its entry has the focus.
export function button(label, onclick, { kind = "button", key } = {}) {
  return h(`button.${kind}`, { type: "button", onclick, ...(key && { "aria-keyshortcuts": key }) }, label);
}

export function link(label, href, { kind = "link", key } = {}) {
  return h(`a.${kind}`, { href, ...(key && { "aria-keyshortcuts": key }) }, label);
}

export function select(label, choices, value, onchange) {
  const options = choices.map(([value, text]) => h("option", { value }, text));
  return h("select", { "aria-label": label, value, onchange }, options);
}
