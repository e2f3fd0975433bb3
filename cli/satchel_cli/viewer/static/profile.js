// What every view needs to know of this profile, and its standing in the sidebar.

import { ask } from "./api.js";
import { counted } from "./text.js";

const POLL_MILLISECONDS = 30_000;
const POLL_WHILE_QUEUED_MILLISECONDS = 2000;

let checks = 0;
let lastReport;
let nextCheck;

export const profile = { can: [], spaces: [] };

export const can = (capability) => profile.can.includes(capability);

export const spaceTitle = (name) =>
  profile.spaces.find((space) => space.name === name)?.title ?? name.replace(`${profile.space}/`, "");

export async function loadProfile() {
  Object.assign(profile, await ask("about"));
}

export async function loadSpaces() {
  Object.assign(profile, await ask("spaces"));
}

// Resolves to the report, or to an Error if there is none to be had.
export async function checkHealth() {
  const turn = ++checks;
  const report = await ask("health").catch((error) => error);
  if (turn === checks) {
    showStanding(report);
    clearTimeout(nextCheck);
    const wait = report.pending ? POLL_WHILE_QUEUED_MILLISECONDS : POLL_MILLISECONDS;
    nextCheck = setTimeout(checkIfSeen, wait);
  }
  return report;
}

export function watchHealth() {
  document.addEventListener("visibilitychange", checkIfSeen);
  checkHealth();
}

// The sidebar must not contradict what a view has just found out.
export function noteService(answered) {
  if (lastReport && answered !== Boolean(lastReport.reachable)) checkHealth();
}

function checkIfSeen() {
  if (!document.hidden) checkHealth();
}

function showStanding(report) {
  const [tone, text] = standing(report);
  const pulse = document.getElementById("pulse");
  if (pulse.textContent !== text) Object.assign(pulse, { className: `pulse ${tone}`, textContent: text });
  Object.assign(document.getElementById("to-review"), { hidden: !report.to_review, textContent: report.to_review });
  if (report.pending === 0 && report.to_review <= lastReport?.to_review) {
    for (const badge of document.querySelectorAll(".queued")) badge.closest(".entry").dispatchEvent(new Event("sent"));
  }
  lastReport = report;
}

export function standing(report) {
  if (report instanceof Error) return ["bad", "Not connected"];
  if (!report.reachable) return ["bad", "Service not working"];
  if (!report.healthy) return ["bad", "Needs attention"];
  if (report.paused) return ["wary", "Paused"];
  return report.pending ? ["wary", `${counted(report.pending, "write")} queued`] : ["good", "Healthy"];
}
