// Starts the page, and shows the view that the address names.

import { enter } from "./api.js";
import { fill } from "./dom.js";
import { emptyState } from "./feedback.js";
import { listenForKeys } from "./keys.js";
import { loadProfile, watchHealth } from "./profile.js";
import { healthView } from "./views/health.js";
import { memoriesView } from "./views/memories.js";
import { recallView } from "./views/recall.js";
import { reviewView } from "./views/review.js";

const VIEWS = { "#memories": memoriesView, "#recall": recallView, "#review": reviewView, "#health": healthView };
const main = document.querySelector("main");

function show() {
  const hash = location.hash in VIEWS ? location.hash : "#memories";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === hash ? "page" : null;
  fill(main, VIEWS[hash]());
  document.title = `${main.querySelector("h1").textContent} · Satchel`;
  main.focus();
  scrollTo(0, 0);
}

// Pasting a new launch's address into an open tab changes only the fragment.
addEventListener("hashchange", () => location.hash.startsWith("#key=") && location.reload());

try {
  await enter();
  await loadProfile();
  addEventListener("hashchange", () => location.hash.startsWith("#key=") || show());
  listenForKeys();
  watchHealth();
  show();
} catch (error) {
  document.body.classList.add("locked");
  fill(main, emptyState("This satchel is closed", error.message));
}
