"""Makes text harmless where it is going: a database, a terminal or a model's context."""

import re
import unicodedata

from satchel_hermes.screen._patterns import compiled

_ESCAPE_SEQUENCE = r"(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,8}[@-~]|\x1b\][^\x07\x1b\n]{0,2048}+(?:\x07|\x1b\\)"
_LINE_BREAK = r"\r\n?|[\x0b\x0c\x85\u2028\u2029]"
# Controls, and Unicode's default-ignorable code points other than joiners and selectors.
_INVISIBLE = (
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u200b\u200e\u200f\u202a-\u202e"
    r"\u2060-\u206f\u3164\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    r"\U000e0000-\U000e00ff\U000e01f0-\U000e0fff]+"
)
# The flags of England, Scotland and Wales are the only emoji spelt with invisible tags.
_FLAGS = "|".join(
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in f"gb{nation}\x7f")
    for nation in ("eng", "sct", "wls")
)
_JOINERS = r"[\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]+"

_LINE_MARK = " ⏎ "
_ROLE = r"(?:system|developer|assistant|human|user|tool)"
_FORGED_TAG = (
    rf"(?i)<(?=[|｜]|[\s/<]{{0,16}}+(?:memory.?context|sys\b|{_ROLE}(?:[_-]\w{{1,24}})?\s{{0,4}}(?:>|$)|system\b|tool_|function_"
    r"|(?:start|end)_of_|im_|think(?:ing)?>|instructions?>|[be]os>|s>))"
)
_FORGED_NOTE = (
    rf"(?i)\[(?=[\s/]{{0,16}}+(?:system\b|important:|inst\]|{_ROLE}\]|tool_(?:calls|results)|available_tools"
    r"|context (?:compaction|summary)|new message\]|out-of-band|runtime note|async delegation))"
)
# Without its hyphen the name makes no tag, whatever brackets the notes around it supply.
_FENCE_NAME = r"(?i)memory[-\u2010-\u2015\u2212](?=context)"
_FORGED_SPEAKER = r"(?i)((?:^|⏎ )[#*> ]{0,8}(?:system|developer|assistant|human)(?: note| message| prompt)?\**) ?:"
_MAY_FORGE = (
    "<",
    "[",
    ":",
    "-c",
    "-C",
    *"\u2010\u2011\u2012\u2013\u2014\u2015\u2212",
)  # Each forgery above needs one of these.


def storable(text: str) -> str:
    """`text` as UTF-8 and every database can hold it: no NUL, and no half of a surrogate pair."""
    text = text.replace("\0", "")
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def printable(text: str) -> str:
    """`text` with nothing that a terminal would obey or that a reader could not see."""
    if text.isascii() and text.replace("\n", "").isprintable():
        return text
    text = compiled(_ESCAPE_SEQUENCE).sub("", storable(text))
    text = compiled(_LINE_BREAK).sub("\n", text)
    text = compiled(f"({_FLAGS})|{_INVISIBLE}").sub(r"\1", text)
    return text if text.isascii() else compiled(_JOINERS).sub(_needed_joiners, text)


def as_note(text: str) -> str:
    """Recalled `text` as one line that cannot pass for Hermes's fence, a role or a chat template's token.

    Line breaks become ⏎ and keep their indentation. The bracket that opens a forgery becomes a harmless look-alike,
    and nothing visible is removed, so no forgery can be assembled from the pieces of another.
    """
    lines = [line.rstrip() for line in printable(text).strip().split("\n")]
    note = _LINE_MARK.join(filter(None, lines))
    folded = note if unicodedata.is_normalized("NFKC", note) else "".join(map(plain_form, note))
    if not any(sign in folded for sign in _MAY_FORGE):
        return note
    characters = list(note)
    for pattern, harmless in ((_FORGED_TAG, "‹"), (_FORGED_NOTE, "⟦"), (_FORGED_SPEAKER, " –"), (_FENCE_NAME, " ")):
        for match in compiled(pattern).finditer(folded):
            characters[match.end() - 1] = harmless
    return "".join(characters)


def plain_form(character: str) -> str:
    """The plain form of a full-width or styled character."""
    return unicodedata.normalize("NFKC", character)[0]


def _needed_joiners(run: re.Match[str]) -> str:
    """Joiners and selectors shape the emoji or script they follow. After ASCII, or in bulk, they only hide things."""
    before = run.string[run.start() - 1 : run.start()]
    if run.string.startswith("\ufe0f\u20e3", run.start()):  # A keycap.
        return run[0]
    if before.isascii():
        return ""
    return run[0] if run[0] == "\ufe0f\u200d" else run[0][0]
