// Keeps the sidebar true, and tells the open view the same news with the events `pulse`, `health` and `recovered`.

import { ask } from "./api.js";
import { link } from "./dom.js";
import { counted } from "./text.js";

const PULSE_MILLISECONDS = 2000;
const REPORT_MILLISECONDS = 30_000;

let lastPulse = {};
let lastReportAt = 0;
let pulses = 0;
let reports = 0;
let nextPulse;
let hasFailed = false;
let hasRetried = false;

// The last report of `satchel status`, or an Error if there was none to be had.
export let report;

export function watchHealth() {
  document.addEventListener("visibilitychange", takePulse);
  takePulse();
}

export async function takePulse() {
  clearTimeout(nextPulse);
  if (document.hidden) return;
  const turn = ++pulses;
  const pulse = await ask("pulse").catch(() => ({ answers: false, stopped: true }));
  if (turn !== pulses) return;
  nextPulse = setTimeout(takePulse, PULSE_MILLISECONDS);
  const before = lastPulse;
  lastPulse = pulse;
  if (!pulse.stopped) showToReview(pulse.to_review);
  if (pulse.pending === 0) settleQueuedBadges();
  dispatchEvent(new CustomEvent("pulse", { detail: pulse }));
  tellOfRecovery(pulse.answers ?? (!report || Boolean(report.reachable)));
  const hasChanged = JSON.stringify(pulse) !== JSON.stringify(before);
  if (hasChanged || Date.now() - lastReportAt > REPORT_MILLISECONDS) checkHealth();
}

export async function checkHealth() {
  const turn = ++reports;
  lastReportAt = Date.now();
  const latest = await ask("health").catch((error) => error);
  if (turn !== reports) return;
  report = latest;
  showStanding(document.getElementById("pulse"));
  dispatchEvent(new Event("health"));
}

// The sidebar must not contradict what a view has just found out.
export function noteService(answered) {
  if (answered) hasRetried = false;
  else hasFailed = true;
  if (report && answered !== Boolean(report.reachable)) checkHealth();
}

export function showToReview(count) {
  Object.assign(document.getElementById("to-review"), { hidden: !count, textContent: count });
}

export function showStanding(element) {
  const [tone, text] = standing();
  if (element.textContent !== text) Object.assign(element, { className: `pulse ${tone}`, textContent: text });
}

// A view tries again once after each outage. If it fails while the service answers, the cause is something else.
function tellOfRecovery(isUp) {
  if (!isUp) {
    hasFailed = true;
    hasRetried = false;
  } else if (hasFailed && !hasRetried) {
    hasFailed = false;
    hasRetried = true;
    dispatchEvent(new Event("recovered"));
  }
}

function standing() {
  if (report instanceof Error) return ["bad", "Not connected"];
  if (!report.reachable) return ["bad", "Service not working"];
  if (!report.healthy) return ["bad", "Needs attention"];
  if (report.paused) return ["wary", "Paused"];
  return report.pending ? ["wary", `${counted(report.pending, "write")} queued`] : ["good", "Healthy"];
}

// The queue is empty, so each write that was shown as queued has either been delivered or gone to Review.
async function settleQueuedBadges() {
  const badges = document.querySelectorAll(".queued");
  if (!badges.length) return;
  const undelivered = await ask("undelivered").catch(() => null);
  if (!undelivered) return; // The next pulse asks again.
  for (const badge of badges) {
    const entry = badge.closest(".entry");
    if (!entry) continue; // It has been drawn anew meanwhile.
    if (undelivered.ids.includes(entry.dataset.memory)) {
      badge.replaceWith(link("Not delivered: see Review", "#review", { kind: "badge.bad" }));
    } else {
      entry.dispatchEvent(new Event("sent"));
      badge.remove();
    }
  }
}
