// What every view needs to know of this profile, and its standing in the sidebar.

import { ask } from "./api.js";
import { counted } from "./text.js";

const POLL_MILLISECONDS = 30_000;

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
  const report = await ask("health").catch((error) => error);
  const [tone, text] = standing(report);
  Object.assign(document.getElementById("pulse"), { className: `pulse ${tone}`, textContent: text });
  Object.assign(document.getElementById("to-review"), { hidden: !report.to_review, textContent: report.to_review });
  return report;
}

export function watchHealth() {
  const checkIfSeen = () => document.hidden || checkHealth();
  document.addEventListener("visibilitychange", checkIfSeen);
  setInterval(checkIfSeen, POLL_MILLISECONDS);
  checkHealth();
}

export function standing(report) {
  if (report instanceof Error) return ["bad", "Viewer stopped"];
  if (!report.reachable) return ["bad", "Service not working"];
  if (!report.healthy) return ["bad", "Needs attention"];
  if (report.paused) return ["wary", "Paused"];
  return report.pending ? ["wary", `${counted(report.pending, "write")} queued`] : ["good", "Healthy"];
}
