// The address names the view and its filters, as in `#memories?q=kiln`. A browser sends a fragment to nobody.

export function here() {
  const [view, query] = location.hash.slice(1).split(/\?(.*)/s);
  return { view, ...Object.fromEntries([...new URLSearchParams(query)].filter(([name]) => name !== "view")) };
}

export function address(view, filters = {}) {
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value)).toString();
  return `#${view}${query && `?${query}`}`;
}

// Changes filters without drawing the view anew. What is being typed makes no step for the Back button.
export function setFilters(changes, { typing = false } = {}) {
  const { view, ...filters } = { ...here(), ...changes };
  const next = address(view, filters);
  if (next !== location.hash) history[typing ? "replaceState" : "pushState"](null, "", next);
  dispatchEvent(new Event("filterschange"));
}

// Where a memory stands in its chat.
export function placeOf({ id, space, origin }, more = {}) {
  return address("chat", { id: origin.session, at: id, space, ...more });
}
