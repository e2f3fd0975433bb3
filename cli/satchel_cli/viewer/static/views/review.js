// The writes that wait for a person. Each is shown in full: what a reviewer does not see is where an injection hides.

import { ask } from "../api.js";
import { button, fill, h } from "../dom.js";
import { openEditor } from "../editor.js";
import { attempt, confirmed, emptyState, heading, notice, tellFate, toast } from "../feedback.js";
import { profile, spaceTitle } from "../profile.js";
import { TYPES, ago, memoryText, sentence } from "../text.js";

const STATES = { held: "Held", refused: "Refused", stranded: "Other account" };
const ACTIONS = { store: "New memory", replace: "Replacement", update: "Change", forget: "Erasure" };

export function reviewView() {
  const [list, end] = [h("div.cards"), h("div.end")];
  const cards = new Map();

  // Cards that stay are left alone, so a verdict on one costs no edit in another.
  async function load() {
    try {
      const { writes, total } = await ask("review");
      for (const [key, card] of cards) if (!writes.some((write) => write.key === key)) drop(key, card);
      for (const write of writes.filter(({ key }) => !cards.has(key))) {
        cards.set(write.key, list.appendChild(reviewCard(write, load)));
      }
      const calm = !total && emptyState("Nothing waits for review", "What you save on purpose never does.");
      fill(end, calm, total > writes.length && h("p", {}, `These are the oldest of ${total.toLocaleString()}.`));
    } catch (error) {
      fill(end, notice("bad", "The queue could not be read.", error.message, button("Try again", load)));
    }
  }

  function drop(key, card) {
    if (card.contains(document.activeElement)) (card.nextSibling ?? card.previousSibling)?.focus();
    card.remove();
    cards.delete(key);
  }

  load();
  return [heading("Review", "These writes are neither sent nor recalled until you approve them."), list, end];
}

function reviewCard(write, reload) {
  const card = h("article.entry.card", { tabIndex: -1 });
  const decide = (verdict) => attempt(card, () => verdict().finally(reload));
  const content = () => memoryText(write.text || write.changes || write.id);
  const approve = (text) => decide(async () => tellFate(await ask("approve", { key: write.key, text }), "Approved"));
  const cancel = () => draw().focus();
  const edit = () => openEditor(card, { text: write.text, verb: "Save and approve", save: approve, cancel });

  async function reject() {
    if (!(await confirmed("Reject this write?", content(), "It is discarded for good.", "Reject"))) return;
    await ask("reject", { key: write.key });
    toast("Rejected.");
  }

  function draw() {
    const badge = h(`span.badge.${write.state === "held" ? "wary" : "bad"}`, {}, STATES[write.state]);
    const facts = [
      write.type && h(`span.type.${write.type}`, {}, TYPES[write.type]),
      h("span", {}, `${ACTIONS[write.action]}, ${ago(write.queued_at * 1000).toLowerCase()}`),
      write.space !== profile.space && h("bdi", {}, `in ${spaceTitle(write.space)}`),
    ];
    const buttons = [
      button("Reject", () => decide(reject), { key: "r" }),
      write.text && write.action !== "forget" && button("Edit", edit, { key: "e" }),
      button("Approve", () => approve(), { kind: "button.primary", key: "a" }),
    ];
    const reason = h("p.reason", {}, badge, " ", sentence(write.reason ?? ""));
    return fill(card, reason, content(), h("footer", {}, h("p.facts", {}, facts), h("div.buttons", {}, buttons)));
  }

  return draw();
}
