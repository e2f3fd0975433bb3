// The ways in which the page speaks to its reader.

import { button, fill, h } from "./dom.js";
import { takePulse } from "./pulse.js";
import { sentence } from "./text.js";

const TOAST_MILLISECONDS = 4000;
let dismissal;

export function heading(title, lede) {
  return h("header.heading", {}, h("h1", {}, title), lede && h("p", {}, lede));
}

export function notice(tone, title, detail, ...more) {
  const words = h("p", {}, title && h("strong", {}, `${title} `), sentence(detail));
  return h(`div.notice.${tone}`, { role: tone === "bad" ? "alert" : "note" }, words, more);
}

export function subheading(title, aside) {
  return h("h2.subheading", {}, title, " ", aside && h("small", {}, aside));
}

export function emptyState(title, detail) {
  return h("div.empty", {}, h("h2", {}, title), h("p", {}, sentence(detail)));
}

export function readFailure(problem, showsQueued, retry) {
  const title = showsQueued ? "Only what is queued on this machine is shown." : "Memory could not be read.";
  return notice("bad", title, problem, button("Try again", retry));
}

// Good news goes by itself. Anything else stays until it has been read.
export function toast(text, tone = "good", ...actions) {
  const region = document.getElementById("toast");
  const dismiss = () => fill(region);
  const buttons = tone !== "good" && h("div.buttons", { onclick: dismiss }, actions, button("Close"));
  clearTimeout(dismissal);
  fill(region, h(`div.${tone}`, { "data-text": text }, h("p", {}, sentence(text)), buttons));
  if (tone === "good") dismissal = setTimeout(dismiss, TOAST_MILLISECONDS);
}

export function addToToast(text, action) {
  toast(`${document.querySelector("#toast > div")?.dataset.text ?? ""} ${text}`, "wary", action);
}

export function tellFate({ state, reason, redacted, elsewhere }, done) {
  const more = [redacted && "A secret in it was left out.", elsewhere].filter(Boolean).join(" ");
  if (state === "refused") toast(`The service did not take it. ${reason} It waits in Review.`, "bad");
  else if (state === "queued") toast(`Queued on disk, not delivered yet. ${reason ?? ""} ${more}`, "wary");
  else toast(more ? `${done} in Satchel. ${more}` : `${done}.`, more ? "wary" : "good");
}

// Runs one change to `entry` at a time, and says so if it fails.
export async function attempt(entry, change, onFailure = (message) => toast(message, "bad")) {
  if (entry.ariaBusy) return;
  entry.ariaBusy = "true";
  try {
    await change();
  } catch (error) {
    onFailure(error.message);
  } finally {
    entry.ariaBusy = null;
    takePulse();
  }
}

// A button of `entry` that attempts a change.
export const action = (entry, label, key, change) =>
  button(label, () => attempt(entry, change), { kind: "quiet", key });

// An entry that has been dealt with keeps its place and the focus, so a second click or key cannot reach the next.
export function settle(entry, outcome, ...more) {
  const hadFocus = entry.contains(document.activeElement);
  entry.style.height = `${entry.offsetHeight}px`;
  entry.classList.add("settled");
  fill(entry, h("p", {}, outcome, " ", more));
  if (hadFocus) entry.focus({ preventScroll: true });
}

// `closed` resolves to the dialog's return value.
export function openDialog(title, ...content) {
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title), content);
  document.body.append(dialog);
  dialog.showModal();
  const closed = new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
  });
  return { dialog, closed };
}

export async function confirmed({ question, quoted, consequence, yes, no = "Keep it" }) {
  const keep = button(no, () => dialog.close(""));
  keep.autofocus = true;
  const goOn = button(yes, () => dialog.close("yes"), { kind: "button.danger" });
  const content = [h("blockquote", {}, quoted), h("p", {}, sentence(consequence)), h("div.buttons", {}, keep, goOn)];
  const { dialog, closed } = openDialog(question, content);
  return (await closed) === "yes";
}
