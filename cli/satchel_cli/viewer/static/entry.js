// One memory on the page, with what can be done to it.

import { ask } from "./api.js";
import { button, fill, h, select } from "./dom.js";
import { openEditor } from "./editor.js";
import { attempt, confirmed, tellFate, toast } from "./feedback.js";
import { neighbour } from "./keys.js";
import { can, profile, spaceTitle } from "./profile.js";
import { TYPES, memoryText, timeOfDay } from "./text.js";

// These tags speak to the service's marker. They are kept, and not shown.
const isForMarker = (tag) => /^(dismissed|when):/.test(tag);
const labels = (memory) => memory.tags.filter((tag) => !isForMarker(tag));

const SOURCES = { user: "said by you", assistant: "said by Hermes" };

export function memoryEntry(memory, onForgotten) {
  const entry = h("article.entry", { tabIndex: -1 });
  const target = () => ({ id: memory.id, space: memory.space });

  function draw() {
    const action = (label, key, run) => button(label, () => attempt(entry, run), { kind: "quiet", key });
    const actions = [
      can("pin") && action(memory.pinned ? "Unpin" : "Pin", "p", pin),
      can("get") && action("Edit", "e", edit),
      action("Forget", "f", forget),
    ];
    const text = memoryText(memory.text);
    if (memory.excerpt) text.append("… ", can("get") ? button("Read all", readAll, { kind: "link" }) : "");
    entry.classList.toggle("faded", memory.status !== "active");
    return fill(entry, text, h("footer", {}, facts(memory), h("div.actions", {}, actions)));
  }

  const redraw = () => draw().focus({ preventScroll: true });

  async function loadWhole() {
    if (memory.excerpt) Object.assign(memory, await ask("get", target()));
  }

  const readAll = () => attempt(entry, () => loadWhole().then(redraw));
  const pin = () => change({ pinned: !memory.pinned }, memory.pinned ? "Unpinned" : "Pinned");

  async function change(changes, done) {
    const saved = await ask("change", { ...target(), changes });
    if (saved.state !== "refused") {
      Object.assign(memory, saved.changes, { id: saved.id, queued: saved.state === "queued" });
      redraw();
    }
    tellFate(saved, changes.text && changes.text !== saved.changes.text ? "Saved, without a secret that it held" : done);
  }

  async function edit() {
    await loadWhole();
    const type = select("Type", Object.entries(TYPES), memory.type);
    const tags = h("input", { "aria-label": "Tags", placeholder: "Tags, with commas", value: labels(memory).join(", ") });
    const save = (text) => {
      const changes = { text };
      if (type.value !== memory.type) changes.type = type.value;
      if (tags.value !== labels(memory).join(", ")) {
        changes.tags = [...(tags.value.match(/[^,\s]([^,]*[^,\s])?/g) ?? []), ...memory.tags.filter(isForMarker)];
      }
      return Object.values(changes).some(Boolean) ? attempt(entry, () => change(changes, "Saved")) : redraw();
    };
    openEditor(entry, { text: memory.text, fields: can("pin") && [type, tags], save, cancel: redraw });
  }

  async function forget() {
    const consequence = "It is erased for good, and Hermes will not recall it again.";
    if (!(await confirmed("Forget this memory?", memoryText(memory.text), consequence, "Forget"))) return;
    const { problem, forgotten, elsewhere } = await ask("forget", { memory });
    if (problem) throw new Error(`Not forgotten: the service may still have it. ${problem}`);
    const outcome = forgotten ? "Forgotten." : "The service no longer had it.";
    toast([outcome, ...elsewhere].join(" "), elsewhere.length ? "wary" : "good");
    (neighbour(entry, 1) ?? neighbour(entry, -1))?.focus();
    onForgotten(entry);
  }

  entry.addEventListener("sent", () => {
    memory.queued = false;
    entry.querySelector(".queued").remove();
  });
  return draw();
}

export function facts(memory) {
  const own = memory.space === profile.space;
  const source = memory.source === "user" && !own ? "said in chat" : (SOURCES[memory.source] ?? memory.source);
  return h(
    "p.facts",
    {},
    typeof memory.score === "number" && score(memory.score),
    h(`span.type.${memory.type}`, {}, TYPES[memory.type]),
    h("span", {}, `${source}, ${timeOfDay(memory.said_at)}`),
    !own && h("bdi", {}, `in ${spaceTitle(memory.space)}`),
    labels(memory).map((tag) => h("bdi", {}, `#${tag}`)),
    memory.pinned && h("span.badge.pinned", {}, "Pinned"),
    memory.status !== "active" && h("span.badge", {}, memory.status === "archived" ? "Archived" : "Superseded"),
    memory.queued && h("span.badge.wary.queued", { title: "On disk here, and not with the service yet" }, "Queued"),
  );
}

function score(value) {
  return h("span.score", {}, h("meter", { value, "aria-label": "Score" }), value.toFixed(2));
}
