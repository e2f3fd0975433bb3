// A memory's tags as one line of a form. As in CSV, commas part them, and a tag in double quotes may hold anything.

const NEEDS_QUOTES = /[,"]|^\s|\s$/;
const QUOTED_TAG = /\s*"(?<quoted>(?:[^"]|"")*)"\s*(?=,|$)/;
const BARE_TAG = /(?<bare>[^,]+)/;
const TAG = new RegExp(`${QUOTED_TAG.source}|${BARE_TAG.source}`, "g");

export function formatTags(tags) {
  return tags.map((tag) => (NEEDS_QUOTES.test(tag) ? `"${tag.replaceAll('"', '""')}"` : tag)).join(", ");
}

export function parseTags(line) {
  const tags = [...line.matchAll(TAG)].map(({ groups }) => groups.bare?.trim() ?? groups.quoted.replaceAll('""', '"'));
  return tags.filter(Boolean);
}
