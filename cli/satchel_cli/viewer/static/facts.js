// The line of small print under an entry, and its badges.

import { here, placeOf } from "./address.js";
import { h, link } from "./dom.js";
import { can, profile, spaceTitle } from "./profile.js";
import { TYPES, timeOfDay } from "./text.js";

const SPEAKERS = { user: "You", assistant: "Hermes" };

export function facts(memory, { inChat = false } = {}) {
  const isMessage = Boolean(memory.origin.role);
  const hasChat = !inChat && memory.origin.session && can("list");
  return h(
    "p.facts",
    {},
    h(`span.type.${memory.type}`, {}, isMessage ? speaker(memory) : TYPES[memory.type]),
    h("span", {}, !isMessage && `${memory.source}, `, timeOfDay(memory.said_at)),
    hasChat && link("Open in its chat", placeOf(memory, { q: here().q }), { key: "Enter" }),
    !inChat && spaceLabel(memory.space),
    memory.labels.map((label) => h("bdi", {}, `#${label}`)),
    memory.pinned && pinnedBadge(),
    memory.status !== "active" && h("span.badge", {}, memory.status === "archived" ? "Archived" : "Superseded"),
    memory.queued && queuedBadge(),
  );
}

// The profile's own space goes without saying.
export const spaceLabel = (space) => space !== profile.space && h("bdi", {}, `in ${spaceTitle(space)}`);

export const pinnedBadge = () => h("span.badge.pinned", {}, "Pinned");

export const queuedBadge = () =>
  h("span.badge.wary.queued", { title: "On disk here, and not with the service yet" }, "Queued");

function speaker({ source, space }) {
  const isOthers = space.startsWith(`${profile.space}/`) && !space.startsWith(`${profile.space}/session/`);
  if (source === "user" && isOthers) return "Said in chat";
  return SPEAKERS[source] ?? source;
}
