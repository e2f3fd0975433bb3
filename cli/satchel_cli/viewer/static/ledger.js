// A list under its days, whose pages are fetched as they are scrolled to.

import { latestOnly } from "./api.js";
import { button, fill, h } from "./dom.js";
import { notice } from "./feedback.js";
import { noteService } from "./pulse.js";
import { dateLabel } from "./text.js";

// `route` answers with a page that has `items` under that name. `load` resolves when the first page is drawn.
export function ledger({ route, items, keyOf, draw, order = (items) => items, tally = () => "", nothing, signal }) {
  const ask = latestOnly();
  const [summary, days, end] = [h("div.summary", { "aria-live": "polite" }), h("div.ledger"), h("div.end")];
  const nearEnd = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && seen.at(-1).target.click(), {
    rootMargin: "600px",
  });
  const listed = new Set();
  let reload = () => {};
  let retry;

  async function load(question) {
    nearEnd.disconnect();
    days.ariaBusy = !question.cursor;
    const page = await ask(route, question).catch((error) => ({ [items]: [], problem: error.message }));
    days.ariaBusy = false;
    if (!question.cursor) {
      listed.clear();
      fill(days);
      reload = () => load(question);
    }
    order(page[items], question).forEach(add);
    retry = page.problem && (() => load(question));
    const failure = page.problem && trouble(page.problem, !question.cursor && listed.size, retry);
    const older =
      page.cursor &&
      button(question.query ? "Look further back" : "Show older", () => load({ ...question, cursor: page.cursor }));
    fill(summary, (!question.cursor && failure) || h("p", {}, tally(question, listed.size, page.cursor)));
    fill(end, question.cursor && failure, older, !page.problem && !page.cursor && !listed.size && nothing(question));
    if (older) nearEnd.observe(older);
    noteService(!page.problem);
    if (!question.cursor) returnToEntry();
  }

  function add(item) {
    const day = new Date(item.said_at).toDateString();
    if (listed.has(keyOf(item))) return;
    listed.add(keyOf(item));
    if (days.lastChild?.dataset.day !== day) {
      days.append(h("section.day", { "data-day": day }, dateLabel(item.said_at), h("div")));
    }
    days.lastChild.lastChild.append(draw(item));
  }

  signal.addEventListener("abort", () => nearEnd.disconnect());
  addEventListener("recovered", () => retry && !isEditing() && retry(), { signal });
  addEventListener("memorychange", () => days.querySelector(".entry") || reload(), { signal });
  return { elements: [summary, days, end], load };
}

export const isEditing = () => Boolean(document.activeElement.closest(".editor, dialog"));

export function trouble(problem, showsQueued, retry) {
  const title = showsQueued ? "Only what is queued on this machine is shown." : "Memory could not be read.";
  return notice("bad", title, problem, button("Try again", retry));
}

// Coming back from a chat, the reader is put on the entry that led there.
export function returnToEntry() {
  const left = [...document.querySelectorAll(".entry a")].find((link) => link.hash === history.state?.leftBy);
  left?.closest(".entry").focus();
}
