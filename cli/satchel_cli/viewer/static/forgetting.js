// The preview of what would be forgotten, with a choice of what goes.

import { ask } from "./api.js";
import { button, fill, h } from "./dom.js";
import { dropDraftsOf } from "./drafts.js";
import { pinnedBadge, spaceLabel } from "./facts.js";
import { addToToast, attempt, notice, openDialog, toast } from "./feedback.js";
import { neighbour } from "./focus.js";
import { can, profile } from "./profile.js";
import { counted, day, excerpt } from "./text.js";

const LONGEST_SHOWN = 280;
const SOURCES = { user: "typed in a chat", assistant: "by Hermes" };

const memories = (count) => counted(count, "memory", "memories");

export async function forgetInDialog(question, selection) {
  const preview = await ask("forget/preview", selection);
  if (preview.total) return choiceDialog(question, preview);
  toast(preview.problem ?? "There is nothing left of it to forget.", preview.problem ? "bad" : "good");
}

// After an edit, other memories may still say what was wrong.
export async function offerOutdated(saved, reworded) {
  if (saved.state !== "delivered") return;
  const preview = await ask("forget/outdated", reworded).catch(() => ({})); // The edit itself went well.
  if (!preview.total) return;
  const count = counted(preview.total, "other memory still says", "other memories still say");
  addToToast(
    `${count} “${preview.words}”.`,
    button("Show", () => choiceDialog("Forget the old version too?", preview)),
  );
}

function choiceDialog(question, preview) {
  const { dialog, closed } = openDialog(
    question,
    choiceForm(preview, () => dialog.close()),
  );
  dialog.classList.add("wide");
  return closed;
}

// `onEnd` is told whether anything was forgotten.
export function choiceForm(preview, onEnd) {
  const hasChoice = can("delete");
  const list = h("div.doomed", { role: "group", "aria-label": "What goes" });
  const more = h("div.rest");
  const trouble = h("div");
  const boxes = [];
  const rest = h("input", { type: "checkbox", checked: true, hidden: !hasChoice });
  const unlisted = () => preview.total - boxes.length;
  const erase = h("button.button.danger", { type: "button" });

  function add(page, checked) {
    for (const memory of page) {
      if (memory.optional && !list.querySelector("h3")) list.append(h("h3", {}, "Also on this subject"));
      const box = h("input", { type: "checkbox", checked: checked && !memory.optional, hidden: !hasChoice });
      boxes.push(box);
      list.append(h("label", {}, box, h("div", {}, excerpt(memory, LONGEST_SHOWN), describe(memory))));
    }
    const showMore = async () => {
      const next = await ask("forget/more", { preview: preview.preview, start: boxes.length });
      add(next.memories, rest.checked);
    };
    const others = [
      h("label", {}, rest, `And ${unlisted().toLocaleString()} more`),
      button("Show them", () => attempt(more, showMore)),
    ];
    fill(more, unlisted() > 0 && others);
    count();
  }

  function count() {
    const chosen = boxes.filter((box) => box.checked).length + (rest.checked ? unlisted() : 0);
    Object.assign(erase, { textContent: `Forget ${memories(chosen)}`, disabled: !chosen });
  }

  function tickAll(checked) {
    for (const box of [...boxes, rest]) box.checked = checked;
    count();
  }

  async function forget() {
    const chosen = boxes.flatMap((box, place) => (box.checked ? [place] : []));
    const { gone, notes, problem } = await ask("forget", {
      preview: preview.preview,
      chosen,
      rest_from: rest.checked ? boxes.length : null,
    });
    if (!problem) onEnd(true);
    takeOffPage(new Set(gone));
    if (problem) throw new Error(`${gone.length ? `Forgot ${memories(gone.length)} here.` : ""} ${problem}`);
    toast([`Forgot ${memories(gone.length)}.`, ...notes].join(" "), notes.length ? "wary" : "good");
  }

  // The reader may have closed the form while it was waiting, and must still learn of it.
  function showFailure(message) {
    if (form.isConnected) fill(trouble, notice("bad", "Not forgotten.", message));
    else toast(`Not forgotten. ${message}`, "bad");
  }

  erase.onclick = ({ detail: clicks }) => {
    if (clicks > 1) return; // The second half of a double click on whatever opened this.
    attempt(form, forget, showFailure);
  };
  const keep = button("Keep", () => onEnd(false));
  keep.autofocus = true;
  const ticks = [
    button("Tick all", () => tickAll(true), { kind: "quiet" }),
    button("Tick none", () => tickAll(false), { kind: "quiet" }),
  ];
  const form = h(
    "div.choice",
    { onchange: count },
    preview.total > 1 && h("div.row", {}, h("p", {}, summary(preview)), hasChoice && h("div.buttons", {}, ticks)),
    !hasChoice && preview.total > 1 && h("p", {}, `${profile.service} erases all of these or none.`),
    h("div.scroller", {}, list, more),
    trouble,
    h("footer.row", {}, h("p", {}, "This cannot be undone."), h("div.buttons", {}, keep, erase)),
  );
  if (preview.problem)
    fill(trouble, notice("bad", "The service could not be asked, so there may be more.", preview.problem));
  add(preview.memories, true);
  return form;
}

function summary({ total, first, last, sources, pinned }) {
  const period = day(first) === day(last) ? `on ${day(first)}` : `from ${day(first)} to ${day(last)}`;
  const bySource = sources
    .slice(0, 4)
    .map(([source, count]) => `${count.toLocaleString()} ${SOURCES[source] ?? source}`);
  return `${memories(total)}, ${period}: ${bySource.join(", ")}.${pinned ? ` ${pinned} pinned.` : ""}`;
}

function describe(memory) {
  return h(
    "p.facts",
    {},
    h("span", {}, `${day(memory.said_at)}, ${SOURCES[memory.source] ?? memory.source}`),
    spaceLabel(memory.space),
    memory.pinned && pinnedBadge(),
  );
}

function takeOffPage(gone) {
  if (!gone.size) return;
  dropDraftsOf(gone);
  for (const entry of document.querySelectorAll(".entry")) {
    if (!gone.has(entry.dataset.memory)) continue;
    if (entry.contains(document.activeElement)) (neighbour(entry, 1) ?? neighbour(entry, -1))?.focus();
    entry.remove();
  }
  dispatchEvent(new Event("memorychange"));
}
