// What Hermes would be shown for a message, and why the near misses are not.

import { address, here, setFilters } from "../address.js";
import { latestOnly } from "../api.js";
import { fill, h, link } from "../dom.js";
import { facts } from "../facts.js";
import { emptyState, heading, notice, subheading } from "../feedback.js";
import { returnToEntry } from "../focus.js";
import { profile } from "../profile.js";
import { noteService } from "../pulse.js";
import { blockText, dateLabel, excerpt, memoryText, sentence } from "../text.js";

const LONGEST_SHOWN = 500;
const REASONS = {
  silent: ["Not asked for", "Satchel stayed silent, because the message does not seem to depend on what it knows."],
  weak: ["Too weak", "It does not bear on the message closely enough."],
  outranked: ["Too weak", "It is too far behind the best match."],
  "min score": ["Too weak", "It scores less than your `recall_min_score`."],
  "no room": ["No room", "The room for this message went to better notes."],
  limit: ["No room", "Better notes took all the places that `recall_top_k` allows."],
  copy: ["A copy", "It adds nothing to another note."],
  replaced: ["Replaced", "You have since said otherwise:"],
  superseded: ["Superseded", "A newer memory has taken its place."],
  archived: ["Archived", "Archived memories are not recalled."],
  type: ["Other type", "`recall_types` leaves out memories of its type."],
  "in this chat": ["Already in the chat", "It was said in this chat, so Hermes can still see it."],
  "shown earlier": ["Already in the chat", "Hermes was shown it earlier in this chat."],
  "built in": ["Already known", "Hermes’s built-in memory says it, and is in every chat."],
  "correction missing": ["Corrected", "It is never shown without its correction, which was left out."],
  denial: ["A denial", "It is a reply in which Hermes did not know."],
  filler: ["Says nothing", "It is only a greeting, a thanks or the like."],
  question: ["Only a question", "An old question is not shown without its answer."],
  "other project": ["Other project", "The chat is about something else."],
  "other request": ["Not what was asked", "The message asks for a period, the last chat, what is open or who you are."],
};

export function recallView() {
  const ask = latestOnly();
  const { message: asked = "", chat } = here();
  const output = h("div", { "aria-live": "polite" });
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    message.form.requestSubmit();
  };
  const properties = { name: "query", rows: 1, required: true, "aria-label": "Message", onkeydown };
  const oninput = () => sessionStorage.setItem("message", message.value);
  const value = asked || (sessionStorage.getItem("message") ?? "");
  const message = h("textarea", {
    ...properties,
    value,
    oninput,
    dir: "auto",
    placeholder: "A message, as you would write it to Hermes",
  });

  async function run() {
    output.ariaBusy = true;
    const failed = (error) => notice("bad", "Recall could not be tried.", error.message);
    fill(output, await ask("recall", { text: message.value, session: chat }).then(result, failed));
    output.ariaBusy = false;
    returnToEntry();
  }

  const inNewChat = link("Try a new chat", address("recall", { message: asked }));
  const onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.removeItem("message");
    setFilters({ message: message.value });
    inNewChat.href = address("recall", { message: message.value });
    run();
  };
  if (asked) run();
  else fill(output, emptyState("Try a message", "It is only looked up. Nothing is saved, and no reply is written."));
  const inChat = [
    "What would Hermes be shown if you sent this in ",
    link("that chat", address("chat", { id: chat })),
    "? ",
  ];
  const lede = chat ? [inChat, inNewChat] : "What would Hermes be shown if a new chat began with this message?";
  return [
    heading("Recall", lede),
    h("form.query", { onsubmit }, message, h("button.button.primary", {}, "Recall")),
    output,
  ];
}

function result({ block, tokens, budget, milliseconds, is_off, shown, misses, cautions, problem }) {
  noteService(!problem);
  const cost = `about ${tokens.toLocaleString()} of ${budget.toLocaleString()} tokens, in ${milliseconds} ms`;
  const notes = shown.filter((memory) => !memory.in_brief);
  return [
    problem && notice("bad", "The service could not be searched.", problem),
    cautions.map((caution) => notice("wary", "", caution)),
    block && [subheading("The exact text", cost), blockText(block)],
    !block &&
      emptyState(
        "Hermes would be shown nothing",
        misses.length ? "The near misses say why." : "No memory was recalled.",
      ),
    section(is_off ? "Would be recalled" : "Recalled", "for this message", notes),
    section("Near misses", "and why each was left out", misses),
    !is_off &&
      section(
        "From the brief",
        "shown once in each chat",
        shown.filter((memory) => memory.in_brief),
      ),
  ];
}

function section(title, aside, memories) {
  const row = (memory) => {
    const parts = [excerpt(memory, LONGEST_SHOWN), memory.reason && reason(memory), h("footer", {}, facts(memory))];
    return h("div.day", {}, dateLabel(memory.said_at), h("article.entry", { tabIndex: -1 }, parts));
  };
  return memories.length > 0 && h("section", { "aria-label": title }, subheading(title, aside), memories.map(row));
}

function reason({ reason, other }) {
  const untold = [
    "Not returned",
    `A search finds it, but ${profile.service}’s service did not recall it, and gives no reason.`,
  ];
  const [label, why] = Object.hasOwn(REASONS, reason) ? REASONS[reason] : untold;
  const quoted = other && h("blockquote", {}, memoryText(other, { length: 200 }));
  return h("div.reason", {}, h("span.badge.wary", {}, label), " ", sentence(why), quoted);
}
