// The ways in which the page speaks to its reader.

import { button, fill, h } from "./dom.js";
import { checkHealth } from "./profile.js";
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

export function emptyState(title, detail) {
  return h("div.empty", {}, h("h2", {}, title), h("p", {}, sentence(detail)));
}

// Good news goes by itself. Anything else stays until it has been read.
export function toast(text, tone = "good") {
  const region = document.getElementById("toast");
  const dismiss = () => fill(region);
  clearTimeout(dismissal);
  fill(region, h(`div.${tone}`, {}, h("p", {}, sentence(text)), tone !== "good" && button("Dismiss", dismiss)));
  if (tone === "good") dismissal = setTimeout(dismiss, TOAST_MILLISECONDS);
}

export function tellFate({ state, reason }, done) {
  if (state === "delivered") toast(`${done}.`);
  else if (state === "queued") toast(`Queued on disk, not delivered yet. ${reason ?? ""}`, "wary");
  else toast(`The service did not take it. ${reason} It waits in Review.`, "bad");
}

// Runs one change to `entry` at a time, and says so if it fails.
export async function attempt(entry, change) {
  if (entry.ariaBusy) return;
  entry.ariaBusy = "true";
  try {
    await change();
  } catch (error) {
    toast(error.message, "bad");
  } finally {
    entry.ariaBusy = null;
    checkHealth();
  }
}

export function confirmed(question, quoted, consequence, verb) {
  const answer = (yes) => () => dialog.close(yes ? "yes" : "");
  const keep = Object.assign(button("Keep it", answer(false)), { autofocus: true });
  const dialog = h(
    "dialog",
    { "aria-label": question },
    h("h2", {}, question),
    h("blockquote", {}, quoted),
    h("p", {}, consequence),
    h("div.buttons", {}, keep, button(verb, answer(true), { kind: "button.danger" })),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
