// The writes that wait for a person. Each is shown in full: what a reviewer does not see is where an injection hides.

import { ask } from "../api.js";
import { button, fill, h } from "../dom.js";
import { draftOf, dropDraft } from "../drafts.js";
import { openEditor } from "../editor.js";
import { pinnedBadge, spaceLabel } from "../facts.js";
import { attempt, confirmed, emptyState, heading, notice, settle, tellFate, toast } from "../feedback.js";
import { showToReview } from "../pulse.js";
import { TYPES, ago, memoryText, sentence, visible } from "../text.js";

const STATES = { held: "Held", refused: "Refused", stranded: "Other account" };
const ACTIONS = { store: "New memory", replace: "Replacement", update: "Change", forget: "Erasure" };

export function reviewView(signal) {
  const [list, end] = [h("div.cards"), h("div.end")];
  const cards = new Map();
  const incomplete = new Set(); // The service could not say what these replace.
  let isLoading = false;

  // No card ever moves: new ones go last, and those that are decided keep their place.
  async function load() {
    if (isLoading) return; // With a slow service, an answer takes longer than a pulse.
    isLoading = true;
    try {
      const known = [...cards.keys()].filter((key) => !incomplete.has(key));
      const { new: writes, keys, total } = await ask("review", { keys: known });
      for (const [key, card] of cards) {
        const isOpen = !card.matches(".settled, [aria-busy]") && !card.querySelector(".editor");
        if (isOpen && !keys.includes(key)) settle(card, "Decided elsewhere.");
      }
      writes.forEach(add);
      const calm = !total && emptyState("Nothing waits for review", "What you save on purpose never does.");
      const unlisted = keys.filter((key) => !cards.has(key)).length;
      fill(end, calm, unlisted > 0 && h("p", {}, `${unlisted.toLocaleString()} more will follow as you decide these.`));
      showToReview(total);
    } catch (error) {
      fill(end, notice("bad", "The queue could not be read.", error.message, button("Try again", load)));
    } finally {
      isLoading = false;
    }
  }

  function add(write) {
    const isIncomplete = write.replaces.some(({ retry }) => retry);
    if (!cards.has(write.key)) {
      cards.set(write.key, list.appendChild(reviewCard(write)));
      if (isIncomplete) incomplete.add(write.key);
    } else if (!isIncomplete && incomplete.delete(write.key)) {
      cards.get(write.key).querySelector(".replaced")?.replaceWith(replaced(write));
    }
  }

  addEventListener("pulse", load, { signal });
  load();
  return [heading("Review", "These writes are neither sent nor recalled until you approve them."), list, end];
}

export function reviewCard(write) {
  const card = h("article.entry.card", { tabIndex: -1 });
  const key = `write ${write.key}`;
  const content = () => memoryText(write.text || write.replaces[0]?.text || "");

  const approve = (text) =>
    attempt(card, async () => {
      const saved = await ask("approve", { key: write.key, text });
      dropDraft(key);
      settle(card, saved.state === "refused" ? "Approved, but the service refused it." : "Approved.");
      tellFate(saved, "Approved");
    });

  async function reject() {
    const consequence = write.elsewhere
      ? `Satchel’s copy is discarded. ${write.elsewhere}`
      : "It is discarded for good.";
    if (!(await confirmed({ question: "Reject this write?", quoted: content(), consequence, yes: "Reject" }))) return;
    const { elsewhere } = await ask("reject", { key: write.key });
    settle(card, "Rejected.");
    toast(`Rejected. ${elsewhere ?? ""}`.trim(), elsewhere ? "wary" : "good");
  }

  function edit({ quietly } = {}) {
    const form = { key, kind: "write", item: write, text: write.text, verb: "Save and approve", quietly };
    return openEditor(card, {
      ...form,
      note: [replaced(write), effects(write)],
      save: ({ text }) => approve(text),
      cancel: () => draw().focus(),
    });
  }

  function draw() {
    const badge = h(`span.badge.${write.state === "held" ? "wary" : "bad"}`, {}, STATES[write.state]);
    const action = write.action === "store" && write.replaces.length ? "replace" : write.action;
    const facts = [
      write.type && h(`span.type.${write.type}`, {}, TYPES[write.type]),
      h("span", {}, `${ACTIONS[action]}, ${ago(write.queued_at * 1000).toLowerCase()}`),
      spaceLabel(write.space),
      write.pinned && pinnedBadge(),
    ];
    const buttons = [
      button("Reject", () => attempt(card, reject), { key: "r" }),
      write.text && write.action !== "forget" && button("Edit", () => edit(), { key: "e" }),
      button("Approve", () => approve(), { kind: "button.primary", key: "a" }),
    ];
    return fill(
      card,
      h("p.reason", {}, badge, " ", sentence(write.reason ?? "")),
      write.text && content(),
      replaced(write),
      effects(write),
      h("footer", {}, h("p.facts", {}, facts), h("div.buttons", {}, buttons)),
    );
  }

  return draftOf(key) ? edit({ quietly: true }) : draw();
}

function replaced({ replaces, text, action }) {
  const old = replaces.map((each) => h("blockquote", {}, each.text ? memoryText(each.text) : each.missing));
  return (
    old.length > 0 &&
    h("div.replaced", {}, h("h3", {}, text && action !== "forget" ? "It replaces" : "It is about"), old)
  );
}

function effects(write) {
  const items = [
    ...write.effects,
    ...write.cues.map((cue) => ["Has it recalled for: ", h("bdi", {}, visible(cue))]),
    write.tags.length > 0 && ["Tags it ", write.tags.map((tag) => [h("bdi", {}, "#", visible(tag)), " "])],
  ];
  return h(
    "div.effects",
    {},
    h("h3", {}, "Approving"),
    h(
      "ul",
      {},
      items.filter(Boolean).map((item) => h("li", {}, item)),
    ),
  );
}
