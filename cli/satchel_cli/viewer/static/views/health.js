// The report of `satchel status`.

import { button, fill, h } from "../dom.js";
import { heading, notice } from "../feedback.js";
import { profile } from "../profile.js";
import { checkHealth, report, showStanding } from "../pulse.js";
import { ago, counted } from "../text.js";

export function healthView(signal) {
  const verdict = h("p.pulse", { role: "status" }, "Checking…");
  const body = h("div");
  const settings = h("details");

  function draw() {
    showStanding(verdict);
    body.ariaBusy = false;
    settings.hidden = report instanceof Error;
    if (report instanceof Error) return fill(body, notice("bad", "", report.message));
    fill(body, sections(report));
    fill(settings, settings.firstChild ?? h("summary.subheading", {}, "Settings"), settingRows(report));
  }

  function check() {
    body.ariaBusy = true;
    checkHealth();
  }

  addEventListener("health", draw, { signal });
  settings.hidden = true;
  if (report) draw();
  check();
  return [heading("Health"), h("div.verdict", {}, verdict, button("Check again", check)), body, settings];
}

function settingRows({ settings }) {
  const row = ([key, { value, from }]) => [
    h("code", {}, key),
    [JSON.stringify(value), from === "default" && h("small", {}, " default")],
  ];
  return rows(Object.entries(settings).map(row));
}

function sections(report) {
  const people = report.identities.map(({ identity, name, owner }) => [
    identity,
    [name && h("bdi", {}, `${name}: `), owner ? "you" : "kept apart"],
  ]);
  return [
    report.problems.map((problem) => notice("bad", "", problem)),
    report.notes.map((note) => notice("wary", "", note)),
    h(
      "dl.figures",
      {},
      figures(report).map(([label, value]) => pair(label, value)),
    ),
    table("Service", service(report)),
    table("Activity", activity(report)),
    people.length > 0 && table("People seen", people),
  ];
}

function figures({ pending, to_review, recall }) {
  const answered = typeof recall.hit_rate === "number";
  return [
    ["queued on disk", pending.toLocaleString()],
    ["to review", to_review.toLocaleString()],
    ["of recalls found something", answered ? `${Math.round(recall.hit_rate * 100)}%` : "–"],
    ["median recall", answered ? `${Math.round(recall.p50_ms)} ms` : "–"],
  ];
}

function service(report) {
  const place = report.service === "local" ? "Private, on this machine" : profile.service;
  return [
    ["Kept by", [place, report.url && ` at ${report.url}`]],
    report.reachable && ["Text goes to", report.sends_text_to.join(", ") || "Nowhere else"],
    report.indexing > 0 && ["Being indexed", counted(report.indexing, "passage")],
    typeof report.memories === "number" && ["Your memories", report.memories.toLocaleString()],
    ["Key", report.key_source ? `From ${report.key_source}` : "None"],
    ["Plugin", report.plugin_ok ? `Version ${report.version}, selected and up to date` : "Not working"],
    ["Hermes home", report.home],
  ];
}

function activity({ recall, ...report }) {
  const failures = () => `${counted(recall.timeouts, "timeout")} and ${counted(recall.errors, "error")}`;
  return [
    report.paused && ["Paused until", report.paused_until ? new Date(report.paused_until).toLocaleString() : "Resumed"],
    ["Last write", ago(report.last_write)],
    ["Last recall", ago(report.last_recall)],
    recall.count > 0 && [`Last ${counted(recall.count, "recall")}`, failures()],
    report.last_error_at && ["Last error", `${ago(report.last_error_at)}: ${report.last_error}`],
  ];
}

const pair = (label, value) => h("div", {}, h("dt", {}, label), h("dd", {}, value));
const rows = (pairs) =>
  h(
    "dl.rows",
    {},
    pairs.filter(Boolean).map(([label, value]) => pair(label, value)),
  );
const table = (title, pairs) => [h("h2.subheading", {}, title), rows(pairs)];
