// Starts the page, and shows the view that the address names.

import { here } from "./address.js";
import { enter } from "./api.js";
import { fill } from "./dom.js";
import { watchDrafts } from "./drafts.js";
import { emptyState } from "./feedback.js";
import { noteLinkFollowed } from "./focus.js";
import { listenForKeys } from "./keys.js";
import { can, loadProfile } from "./profile.js";
import { watchHealth } from "./pulse.js";
import { aboutView } from "./views/about.js";
import { chatView } from "./views/chat.js";
import { chatsView } from "./views/chats.js";
import { draftsView } from "./views/drafts.js";
import { forgetView } from "./views/forget.js";
import { healthView } from "./views/health.js";
import { memoriesView } from "./views/memories.js";
import { recallView } from "./views/recall.js";
import { reviewView } from "./views/review.js";

// Each is given a signal that aborts when it is left.
const VIEWS = {
  about: aboutView,
  chats: chatsView,
  chat: chatView,
  memories: memoriesView,
  recall: recallView,
  forget: forgetView,
  review: reviewView,
  health: healthView,
  drafts: draftsView,
};
const main = document.querySelector("main");
const navLink = (view) => document.querySelector(`nav [data-view=${view}]`);
let leaving = new AbortController();

function show() {
  if (!Object.hasOwn(VIEWS, here().view) || (here().view === "chats" && !can("list")))
    history.replaceState(null, "", "#about");
  const { view } = here();
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = null;
  navLink(view === "chat" ? "chats" : view).ariaCurrent = "page";
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  leaving.abort();
  leaving = new AbortController();
  main.className = `${view}-view`;
  fill(main, VIEWS[view](leaving.signal));
  document.title = `${main.querySelector("h1").textContent} · Satchel`;
  main.focus();
  scrollTo(0, 0);
  rememberFilters();
}

// A list's link in the sidebar leads back to it as it was left.
function rememberFilters() {
  const { view } = here();
  if (["chats", "memories", "recall"].includes(view)) navLink(view).href = location.hash;
}

// Pasting a new launch's address into an open tab changes only the fragment.
const isLaunchAddress = () => location.hash.startsWith("#key=");
addEventListener("hashchange", () => {
  if (isLaunchAddress()) location.reload();
});

try {
  await enter();
  await loadProfile();
  navLink("chats").hidden = !can("list");
  history.scrollRestoration = "manual";
  addEventListener("hashchange", () => {
    if (!isLaunchAddress()) show();
  });
  addEventListener("filterschange", rememberFilters);
  main.addEventListener("click", noteLinkFollowed);
  listenForKeys();
  watchDrafts();
  watchHealth();
  show();
} catch (error) {
  document.body.classList.add("locked");
  fill(main, emptyState("This satchel is closed", error.message));
}
