// Shows memory text, Satchel's own sentences, numbers and dates.

import { h } from "./dom.js";

// What a reader could not see, or what would reorder the text around it. Three flags are spelt with such characters.
const FLAG = /(?:\u{1f3f4}\u{e0067}\u{e0062}[\u{e0061}-\u{e007a}]{3}\u{e007f})/u;
const UNSEEN = /[\0-\x08\v\f\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u206f\ufeff\u{e0000}-\u{e007f}]+/u;
const SPECIAL = new RegExp(`(${FLAG.source}|${UNSEEN.source})`, "u");

const DAY = new Intl.DateTimeFormat(undefined, { day: "numeric" });
const MONTH = new Intl.DateTimeFormat(undefined, { month: "short", year: "numeric" });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const WEEKDAY = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });
const TIME = new Intl.DateTimeFormat(undefined, { hour: "numeric", minute: "2-digit" });
const SECONDS_IN = { day: 86_400, hour: 3600, minute: 60 };

export const TYPES = {
  fact: "Fact",
  preference: "Preference",
  profile: "Profile",
  emotion: "Emotion",
  knowledge: "Knowledge",
  episode: "Message",
};

// `marks` and `from` count characters as Python does, so an emoji is one.
export function memoryText(text, { marks = [], from = 0, length = Infinity } = {}) {
  if (!marks.length && !from && text.length <= length) return h("p.text", { dir: "auto" }, visible(text));
  const characters = [...text];
  const to = Math.min(characters.length, from + length);
  const stretch = (start, stop) => visible(characters.slice(start, stop).join(""));
  const parts = [from > 0 && "…"];
  let reached = from;
  for (const [start, stop] of marks.filter(([start]) => start >= from && start < to)) {
    parts.push(stretch(reached, start), h("mark", {}, stretch(start, stop)));
    reached = stop;
  }
  return h("p.text", { dir: "auto" }, parts, stretch(reached, to), to < characters.length && "…");
}

// The part of a long memory that is worth showing: around what matched, or else its start.
export function excerpt({ text, marks = [], passage_at = 0 }, length) {
  const firstMark = marks.find(([start]) => start >= passage_at)?.[0] ?? passage_at;
  const from = text.length > length && firstMark > length / 2 ? firstMark - Math.round(length / 5) : 0;
  return memoryText(text, { marks, from, length });
}

// The block as the model gets it. Each line is a box of its own, so that it can wrap under its first word.
export function blockText(block) {
  const kindOf = (line) => (line.startsWith("- ") ? "item" : line.startsWith(" ") ? "item.inner" : "title");
  return h(
    "pre.block",
    {},
    block.split(/(?<=\n)/).map((line) => h(`span.${kindOf(line)}`, {}, visible(line))),
  );
}

export function visible(text) {
  return text.split(SPECIAL).map((part, index) => (index % 2 && !FLAG.test(part) ? unseen(part) : part));
}

function unseen(run) {
  const codes = [...run].map((character) => character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0"));
  const label = codes.length > 1 ? `${codes.length} invisible characters` : `U+${codes[0]}`;
  return h("span.unseen", { title: "Invisible in other programs" }, label);
}

// Satchel's messages put commands in backticks.
export function sentence(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}

export function dateLabel(moment) {
  const date = new Date(moment);
  return h("time.date", { dateTime: date.toISOString() }, h("b", {}, DAY.format(date)), " ", MONTH.format(date));
}

export const day = (moment) => DATE.format(new Date(moment));

export const weekday = (moment) => WEEKDAY.format(new Date(moment));

export const timeOfDay = (moment) => TIME.format(new Date(moment));

export function ago(moment) {
  if (!moment) return "Never";
  const seconds = (Date.now() - new Date(moment)) / 1000;
  for (const [unit, size] of Object.entries(SECONDS_IN)) {
    if (seconds >= size) return `${counted(Math.round(seconds / size), unit)} ago`;
  }
  return "Just now";
}
