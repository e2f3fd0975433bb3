// What Hermes would be shown for a message, and why.

import { latestOnly } from "../api.js";
import { fill, h } from "../dom.js";
import { facts } from "../entry.js";
import { emptyState, heading, notice } from "../feedback.js";
import { noteService } from "../profile.js";
import { dateLabel, memoryText } from "../text.js";

let lastMessage = "";

export function recallView() {
  const ask = latestOnly();
  const output = h("div", { "aria-live": "polite" });
  const message = h("input", {
    name: "query",
    value: lastMessage,
    placeholder: "A message, as you would write it to Hermes",
    "aria-label": "Message",
    autocomplete: "off",
    required: true,
  });

  async function run() {
    lastMessage = message.value;
    output.ariaBusy = true;
    const failed = (error) => notice("bad", "Recall could not be tried.", error.message);
    fill(output, await ask("recall", { text: lastMessage }).then(result, failed));
    output.ariaBusy = false;
  }

  const onsubmit = (event) => {
    event.preventDefault();
    run();
  };
  if (lastMessage) run();
  else fill(output, emptyState("Try a message", "It is only looked up. Nothing is saved, and no reply is written."));
  return [
    heading("Recall", "What would Hermes be shown if a new chat began with this message?"),
    h("form.query", { onsubmit }, message, h("button.button.primary", {}, "Recall")),
    output,
  ];
}

function result({ block, tokens, budget, milliseconds, shown, left_out, cautions, problem }) {
  noteService(!problem);
  const cost = `about ${tokens.toLocaleString()} of ${budget.toLocaleString()} tokens, in ${milliseconds} ms`;
  return [
    problem && notice("bad", "The service could not be searched.", problem),
    cautions.map((caution) => notice("wary", "", caution)),
    !block && !problem && emptyState("Nothing would be shown", "No memory bears on this message closely enough."),
    section("Recalled", "for this message", shown.filter((memory) => memory.score !== null)),
    section("Your profile", "shown once in each chat", shown.filter((memory) => memory.score === null)),
    section("Left out", "it repeats another note, or there was no room", left_out),
    block && [subheading("The exact text", cost), h("pre.block", {}, block)],
  ];
}

const subheading = (title, aside) => h("h2.subheading", {}, title, " ", h("small", {}, aside));

function section(title, aside, memories) {
  const row = (memory) => {
    const text = memoryText(memory.excerpt ? `${memory.text}…` : memory.text);
    const entry = h("article.entry", { tabIndex: -1 }, text, h("footer", {}, facts(memory)));
    return h("div.day", {}, dateLabel(memory.said_at), entry);
  };
  return memories.length > 0 && h("section", { "aria-label": title }, subheading(title, aside), memories.map(row));
}
