// Forgetting a subject or a period. The subject may be a secret, so it stays out of the address and the history.

import { here } from "../address.js";
import { latestOnly } from "../api.js";
import { fill, h, link } from "../dom.js";
import { emptyState, heading, notice } from "../feedback.js";
import { choiceForm } from "../forgetting.js";
import { can } from "../profile.js";
import { chips, dayFields, scope, spacePicker } from "./filters.js";

const WHAT = [
  ["", "A subject"],
  ["period", "A period"],
  ["chat", "A chat"],
];

export function forgetView() {
  const ask = latestOnly();
  const [fields, output] = [h("div"), h("div", { "aria-live": "polite" })];
  const subject = h("input", {
    name: "query",
    value: sessionStorage.getItem("subject") ?? "",
    placeholder: "A few of its words, such as “shed code”",
    "aria-label": "Subject",
    autocomplete: "off",
    spellcheck: false,
    required: true,
    dir: "auto",
    oninput: () => {
      sessionStorage.setItem("subject", subject.value);
      clear();
    },
  });
  const what = () => (can("list") && here().what) || "subject";

  // A preview must never stand under other choices than those that it was made for.
  function clear() {
    ask.abandon();
    output.ariaBusy = false;
    fill(output);
  }

  async function preview() {
    const { since, until, ...whose } = scope();
    const isAsked = what() === "period" ? since || until : what() === "subject" && subject.value.trim();
    clear();
    if (!isAsked) return;
    output.ariaBusy = true;
    const selection = what() === "period" ? { ...whose, since, until } : { ...whose, subject: subject.value };
    fill(output, await ask("forget/preview", selection).then(result, (error) => notice("bad", "", error.message)));
    output.ariaBusy = false;
  }

  function result(found) {
    if (found.total) return choiceForm(found, finish);
    if (found.problem) return notice("bad", "The service could not be asked.", found.problem);
    return emptyState(
      "Nothing to forget",
      what() === "period" ? "No memory is from those days." : "No memory holds all of those words.",
    );
  }

  function finish(hasForgotten) {
    if (hasForgotten) {
      subject.value = "";
      sessionStorage.removeItem("subject");
    }
    clear();
    fields.querySelector("input")?.focus();
  }

  function draw() {
    const submit = h("button.button.primary", {}, "Preview");
    const onsubmit = (event) => {
      event.preventDefault();
      preview();
    };
    const forms = {
      subject: () => [h("div.query", {}, subject, submit), h("div.row", {}, spacePicker(preview))],
      period: () => h("div.row", {}, spacePicker(preview), dayFields(clear), submit),
      chat: () => h("p", {}, "Open it in ", link("Chats", "#chats"), ", and choose “Forget this chat”."),
    };
    fill(fields, h("form.filters", { onsubmit }, Object.hasOwn(forms, what()) && forms[what()]()));
    preview();
  }

  draw();
  return [
    heading("Forget", "You see what would go, and choose, before anything is erased."),
    can("list") && chips("What to forget", "what", WHAT, draw),
    fields,
    output,
  ];
}
