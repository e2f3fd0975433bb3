"""Tells what a person said from what Hermes wrapped around it."""

from dataclasses import dataclass, field
from itertools import islice

from satchel_hermes.hermes.attachments import HEADER, AttachedFiles, split_files
from satchel_hermes.home.paths import Home
from satchel_hermes.screen._patterns import compiled
from satchel_hermes.screen.filler import SPEAKER

_MACHINE = (
    r"\[(?:IMPORTANT: (?:Background process|MCP servers|Watch patterns|Watch-pattern|The following skill\(s\)"
    r"|The user launched this CLI session)|Background process \S+ (?:finished|is still)|ASYNC DELEGATION"
    r"|CONTEXT COMPACTION|CONTEXT SUMMARY\]|PRIOR CONTEXT —|Session was just handed off|Continuing toward (?:your|this)"
    r"|Your active task list was preserved|/loop wakeup #|Heartbeat —|CRITICAL — MESSAGE RECALLED|Home Assistant\]"
    r")|reaction:(?:added|removed):\S+$"
)
_CRON = "[IMPORTANT: You are running as a scheduled cron job"
_NO_TEXT = ("(The user sent a message with no text content)", "What do you see in this image?")

# A quotation may hold its own ending, so it runs to the last one within Hermes's limit.
_QUOTATION = r'\[Replying to( your previous message)?: "([\s\S]{0,500}(?="\]\n\n)|[\s\S]{0,500}(?="\]\s*\Z))"\]'
# Descriptions and quotations may hold brackets and line breaks, so each kind of note has its own ending.
_NOTES = (
    r"\[\d+ images?\]",
    r"\[(?:\w{3} )?\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?: [\w+-]{1,8})?\](?= )",
    _QUOTATION,
    r"\[The user (?:sent|attached) an image[~.:](?:(?!\[The user )[\s\S])*?\]\n"
    r"\[(?:If you need a closer|You can examine)[^\n]*\]",
    # What a platform's adapter writes in place of something that has no text.
    r"\[(?:Slack app context: |Photon (?:\w+ received|content type|empty group)|Telegram [\w ]{1,20} skipped: "
    r"|sticker(?=[:\]])|unsupported message type|Document: |Mentioned: |Voice channel: #)[^\]\n]{0,500}\]",
    r"\[(?:Rich text message|Merged forward message|Shared chat|Interactive message|Image|Attachment)\](?!\()",
    r"\[Slack attachment notice\](?:\n- [^\n]*+)++",
    r"\[(?:System(?: note)?: [A-Z]|Note: model was just|The user (?:sent|attached|attempted|shared) "
    r"|User (?:sent|attached) |You can examine it|Triggering message id:|Voice input —|Voice channel now:"
    r"|voice message could not|Delivered from )(?:[^\[\]]|\[[^\[\]]*+\])*+\]",
)
_LEADING_NOTES = rf"(?:\s*+(?:{'|'.join(_NOTES)}))*+\s*"
_IMAGE_HINT = r"(?m)^\[Image attached(?: at)?: [^\n]*\]$"
_DESCRIPTION = (
    r"\[The user (?:sent|attached) an image(?:~ Here's what I can see|\. Here's what it contains)?:\n"
    r"((?:(?!\[The user )[\s\S])*?)\]\n\[(?:If you need a closer|You can examine)"
)
_LOCATION = r"(?m)^((?:Venue: .*\n)?(?:Address: .*\n)?latitude: .*\nlongitude: .*)\nMap: .*\nAsk what they'd like to .*"
_SLACK_PAYLOAD = r"\[Slack Block Kit payload for this message\]\n```json\n[\s\S]*"
_ATTACHED = r"\n\n--- (?:Context Warnings|Attached Context) ---\n"
_HISTORY = r"(?m)^\[(?:Recent channel messages|Context around the replied-to|Thread context —|Observed Telegram group)"
_HISTORY_END = r"(?m)^\[(?:New message|End of thread context|Current addressed message - [^\]\n]{0,200})\]$"

_MOST_HEADERS = 20

_INVOKED_SKILL = "[IMPORTANT: The user has invoked the "
_SKILL_REQUEST = "The user has provided the following instruction alongside the skill invocation: "
_AUTOMATIC_SKILL = r'\[IMPORTANT: The "[^"\n]{1,200}" skill is auto-loaded\.'
_SKILL_END = (
    r"(?m)^(?:\[Skill (?:directory|setup note):|Resolve any relative paths|Load any of these with skill_view).*"
)


@dataclass(frozen=True)
class UnwrappedMessage:
    """A message that Hermes passes on as the user's, taken apart."""

    typed: str  # What the person surely said. Empty if no person spoke.
    request: str  # That, or else what may be a file's caption: it is searched for and obeyed, but is not theirs.
    files: list[tuple[str, str]] = field(default_factory=list)  # The name and text of each attached file.
    quotation: str = ""  # The message that it replies to, unless that is the assistant's.
    images: list[str] = field(default_factory=list)  # What a model saw in each image.


def read_message(text: str, home: Home | None = None) -> UnwrappedMessage:
    """With `home`, the end of an attached file is known from Hermes's copy of it."""
    text = without_recall(text)
    body = _without_notes(text)
    notes = text[: len(text) - len(body)]
    reply = compiled(_QUOTATION).search(notes)
    files = AttachedFiles()
    if (start := _start_of_files(body)) is not None:  # First, since a file may imitate any other wrapper.
        files = split_files(body[start:], notes + body[:start], home)
        body = body[:start] + files.caption
    typed = _typed(body)
    quotation = reply[2] if reply and not reply[1] else ""
    images = compiled(_DESCRIPTION).findall(compiled(_QUOTATION).sub("", notes))
    return UnwrappedMessage(typed, typed or files.perhaps_caption, files.texts, quotation, images)


def spoken(text: str) -> str:
    """What the person said in a message that Hermes passes on as the user's. Empty if no person spoke."""
    return read_message(text).typed


def _start_of_files(text: str) -> int | None:
    """Where the first attached file begins. One in a channel's history, a skill or a notice is not this message's."""
    for header in islice(compiled(rf"(?m)^(?:{SPEAKER})?(?={HEADER})").finditer(text), _MOST_HEADERS):
        before = text[: header.end()]
        after_history = compiled(_HISTORY_END).split(before)[-1]
        if not compiled(_HISTORY).search(after_history) and _typed(f"{before}…").endswith("…"):
            return header.end()
    return None


def _typed(text: str) -> str:
    text = _without_history(text)
    speaker = ""
    if not _is_machine(text) and not text.startswith(_INVOKED_SKILL) and (name := compiled(SPEAKER).match(text)):
        speaker, text = name[0], _without_notes(text[name.end() :])
    if _is_machine(text):
        return ""
    text = compiled(_ATTACHED).split(_without_skill(text), maxsplit=1)[0]
    text = compiled(_SLACK_PAYLOAD).sub("", text)
    text = compiled(_LOCATION).sub(r"Shared a location:\n\1", text)
    text, images = compiled(_IMAGE_HINT).subn("", text)
    text = text.strip()
    if text == _NO_TEXT[0] or (images and text == _NO_TEXT[1]):
        return ""
    return speaker + text if text else ""


def _is_machine(text: str) -> bool:
    # A scheduled job's skills come before its preamble.
    return bool(compiled(_MACHINE).match(text)) or (text.startswith("[IMPORTANT: ") and _CRON in text)


def without_recall(text: str) -> str:
    """Drop whole <memory-context> blocks. A lone tag is someone talking about one."""
    kept = []
    position = 0
    opened = None
    for tag in compiled(r"(?i)<(/?)\s*+memory-context\s*+>").finditer(text):
        if not tag[1]:
            opened = tag.start()
        elif opened is not None:
            kept.append(text[position:opened])
            position, opened = tag.end(), None
    return "".join([*kept, text[position:]])


def _without_notes(text: str) -> str:
    return compiled(_LEADING_NOTES).sub("", text, count=1)


def _without_history(text: str) -> str:
    """Drop what others said earlier in a channel. A voice transcript may stand before it."""
    ends = [*compiled(_HISTORY_END).finditer(text)]
    if not ends:
        return text
    start = compiled(_HISTORY).search(text, 0, ends[-1].start())
    if not start and not text.startswith("["):
        return text
    return text[: start.start() if start else 0] + _without_notes(text[ends[-1].end() :])


def _without_skill(text: str) -> str:
    if compiled(_AUTOMATIC_SKILL).match(text):
        return compiled(_SKILL_END).split(text)[-1]
    if not text.startswith(_INVOKED_SKILL):
        return text
    if " skill bundle," in text.partition("\n")[0]:
        header = text.partition("\n\n[Loaded as part of the ")[0]
        return header.partition("\nUser instruction: ")[2]
    _, found, request = text.rpartition(_SKILL_REQUEST)
    return request.partition("\n\n[Runtime note:")[0] if found else ""
