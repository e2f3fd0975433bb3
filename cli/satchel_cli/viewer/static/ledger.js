// A list under its days, whose pages are fetched as they are scrolled to.

import { latestOnly } from "./api.js";
import { button, fill, h } from "./dom.js";
import { readFailure } from "./feedback.js";
import { isEditing, returnToEntry } from "./focus.js";
import { noteService } from "./pulse.js";
import { dateLabel } from "./text.js";

// `route` answers with a page that has `items` under that name. `load` resolves when the first page is drawn.
export function ledger({ route, items, keyOf, draw, order = (items) => items, tally = () => "", nothing, signal }) {
  const ask = latestOnly();
  const [summary, days, end] = [h("div.summary", { "aria-live": "polite" }), h("div.ledger"), h("div.end")];
  const clickIfNear = (sightings) => {
    const { isIntersecting, target } = sightings.at(-1);
    if (isIntersecting) target.click();
  };
  const nearEnd = new IntersectionObserver(clickIfNear, { rootMargin: "600px" });
  const listed = new Set();
  let reload = () => {};
  let retry;

  async function load(question) {
    const isFirstPage = !question.cursor;
    nearEnd.disconnect();
    days.ariaBusy = isFirstPage;
    if (isFirstPage) fill(end); // Its button asks for more of the last list, and that answer would be the latest.
    const page = await ask(route, question).catch((error) => ({ [items]: [], problem: error.message }));
    days.ariaBusy = false;
    if (isFirstPage) {
      listed.clear();
      fill(days);
      reload = () => load(question);
    }
    order(page[items], question).forEach(add);
    retry = page.problem && (() => load(question));
    drawSummaryAndEnd(question, page);
    noteService(!page.problem);
    if (isFirstPage) returnToEntry();
  }

  // A failure stands where its page would have begun.
  function drawSummaryAndEnd(question, { problem, cursor }) {
    if (problem && !question.cursor) fill(summary, readFailure(problem, listed.size > 0, retry));
    else fill(summary, h("p", {}, tally(question, listed.size, cursor)));
    fill(end);
    if (problem) fill(end, question.cursor && readFailure(problem, false, retry));
    else if (!cursor && !listed.size) fill(end, nothing(question));
    if (cursor) {
      const older = button(question.query ? "Look further back" : "Show older", () => load({ ...question, cursor }));
      end.append(older);
      nearEnd.observe(older);
    }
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

  function retryIfFailed() {
    if (retry && !isEditing()) retry();
  }

  function reloadIfEmptied() {
    if (!days.querySelector(".entry")) reload();
  }

  signal.addEventListener("abort", () => nearEnd.disconnect());
  addEventListener("recovered", retryIfFailed, { signal });
  addEventListener("memorychange", reloadIfEmptied, { signal });
  return { elements: [summary, days, end], load };
}
