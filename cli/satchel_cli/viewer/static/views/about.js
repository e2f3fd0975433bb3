// What Satchel takes to be lasting, and the brief with which every chat begins.

import { here } from "../address.js";
import { latestOnly } from "../api.js";
import { button, fill, h } from "../dom.js";
import { memoryEntry } from "../entry.js";
import { emptyState, heading, notice, readFailure, subheading } from "../feedback.js";
import { isEditing, returnToEntry } from "../focus.js";
import { highlightEntry } from "../highlight.js";
import { can, profile } from "../profile.js";
import { noteService } from "../pulse.js";
import { blockText, dateLabel } from "../text.js";
import { chips } from "./filters.js";

const KINDS = {
  rule: ["Rules", "how you want things done"],
  fact: ["Facts", "about you, your people and your things"],
  todo: ["Open items", "what you still mean to do"],
  event: ["Coming events", "the soonest first"],
};
const OF_EACH_KIND = 6;
const OF_ONE_KIND = 50;

export function aboutView(signal) {
  const [ask, askBrief] = [latestOnly(), latestOnly()];
  const [list, brief] = [h("div"), h("div", { "aria-live": "polite" })];
  const filter = chips(
    "Kind",
    "kind",
    [["", "All"], ...Object.entries(KINDS).map(([kind, [title]]) => [kind, title])],
    () => load(),
  );
  let hasFailed = false;
  let isWaiting = false;
  let awaitsDelivery = false; // A correction is not among the highlights while it is queued.

  async function load({ most, after_change = false } = {}) {
    const kind = Object.hasOwn(KINDS, here().kind) ? here().kind : null;
    most ??= kind ? OF_ONE_KIND : OF_EACH_KIND;
    list.ariaBusy = true;
    isWaiting = false; // Or each pulse would ask again, and a slow answer would never be the latest.
    awaitsDelivery = false;
    const question = { kind, most, after_change };
    const answer = await ask("about", question).catch((error) => ({ queued: [], problem: error.message }));
    list.ariaBusy = false;
    hasFailed = Boolean(answer.problem);
    noteService(!hasFailed);
    filter.hidden = !answer.kinds;
    if (hasFailed) fill(list, readFailure(answer.problem, answer.queued.length, reload), answer.queued.map(dated));
    else if (answer.saved) fill(list, saved(answer.saved));
    else fill(list, highlights(answer, kind, most));
    isWaiting = answer.is_reading && !list.querySelector(".entry");
    awaitsDelivery = Boolean(answer.has_queued);
    returnToEntry();
  }

  function highlights({ kinds, is_reading }, only, most) {
    const showMore = async (kind) => {
      if (!only) return filter.querySelector(`[value=${kind}]`).click();
      await load({ most: most + OF_ONE_KIND });
      list.querySelectorAll(".entry")[most]?.focus();
    };
    const sections = Object.entries(kinds)
      .filter(([, { items }]) => items.length)
      .map(([kind, { items, has_more }]) => {
        const more =
          has_more && button(`More ${KINDS[kind][0].toLowerCase()}`, () => showMore(kind), { kind: "link.more" });
        return h(
          `section.kind.${kind}`,
          { "aria-label": KINDS[kind][0] },
          subheading(...KINDS[kind]),
          items.map(highlightEntry),
          more,
        );
      });
    const reading =
      is_reading &&
      notice("wary", "", "Satchel is still reading your memories, so there may be more.", button("Look again", reload));
    const advice = "Tell Hermes about yourself, or bring old chats with `satchel import --history`.";
    return [
      reading,
      sections,
      !sections.length &&
        !is_reading &&
        emptyState(only ? `No ${KINDS[only][0].toLowerCase()} yet` : "Nothing lasting yet", advice),
    ];
  }

  async function loadBrief(after_change = false) {
    brief.ariaBusy = true;
    const { block, tokens, cautions } = await askBrief("brief", { after_change }).catch((error) => ({
      cautions: [error.message],
    }));
    brief.ariaBusy = false;
    fill(
      brief,
      cautions.map((caution) => notice("wary", "", caution)),
      block && [blockText(block), h("small", {}, `About ${tokens} tokens`)],
      !block &&
        !cautions.length &&
        h("p.block", {}, "Empty so far. Pins, rules for every chat and what is due soon go here."),
    );
  }

  function reload() {
    load();
    loadBrief();
  }

  function reloadAfterChange() {
    load({ after_change: true });
    loadBrief(true);
  }

  function followRecovery() {
    if (hasFailed && !isEditing()) reloadAfterChange();
    else loadBrief(true);
  }

  function followPulse({ detail: { pending } }) {
    if (isWaiting) reload();
    else if (awaitsDelivery && pending === 0 && !isEditing()) reloadAfterChange();
  }

  // Forgetting takes entries off the page. Once it has emptied a list, what comes next is shown.
  function followChange() {
    const hasRunOut = list.querySelector(".kind:not(:has(.entry)) .more") || !list.querySelector(".entry");
    if (hasRunOut) load();
    loadBrief(true);
  }

  addEventListener("memorychange", followChange, { signal });
  addEventListener("highlightstale", reload, { signal });
  addEventListener("recovered", followRecovery, { signal });
  addEventListener("pulse", followPulse, { signal });
  filter.hidden = true;
  reload();
  return [
    heading("About you", "What Satchel takes to be lasting, in your own words."),
    h("div.columns", {}, h("div", {}, filter, list), can("profile") && briefPanel(brief)),
  ];
}

function briefPanel(brief) {
  return h(
    "aside.brief",
    { "aria-label": "The brief" },
    subheading("The brief"),
    h("p", {}, "Every chat opens with exactly this."),
    brief,
  );
}

const dated = (memory) => h("div.day", {}, dateLabel(memory.said_at), memoryEntry(memory));

function saved(memories) {
  const why = can("batch")
    ? "This service is too old to pick out what is lasting"
    : `${profile.service} does not pick out what is lasting`;
  if (!memories.length)
    return emptyState("Nothing saved about you yet", `${why}. Your preferences will be shown here.`);
  return [h("div.summary", {}, h("p", {}, `${why}, so this is what has been saved about you.`)), memories.map(dated)];
}
