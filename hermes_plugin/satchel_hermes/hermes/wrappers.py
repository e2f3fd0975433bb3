"""Tells what a person said from what Hermes wrapped around it."""

from satchel_hermes.screen._patterns import compiled
from satchel_hermes.screen.filler import SPEAKER

_MACHINE = (
    r"\[(?:IMPORTANT: (?:Background process|MCP servers|Watch patterns|Watch-pattern|The following skill\(s\)"
    r"|The user launched this CLI session)|Background process \S+ (?:finished|is still)|ASYNC DELEGATION"
    r"|CONTEXT COMPACTION|CONTEXT SUMMARY\]|PRIOR CONTEXT —|Session was just handed off|Continuing toward (?:your|this)"
    r"|Your active task list was preserved)"
)
_CRON = "[IMPORTANT: You are running as a scheduled cron job"
_NO_TEXT = ("(The user sent a message with no text content)", "What do you see in this image?")

# Descriptions and quotations may hold brackets and line breaks, so each kind of note has its own ending.
_NOTES = (
    r"\[\d+ images?\]",
    r"\[(?:\w{3} )?\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?: [\w+-]{1,8})?\](?= )",
    r'\[Replying to(?: your previous message)?: "[\s\S]{0,500}?"\](?=\n\n|\s*\Z)',
    r"\[The user (?:sent|attached) an image[~.:](?:(?!\[The user )[\s\S])*?\]\n"
    r"\[(?:If you need a closer|You can examine)[^\n]*\]",
    r"\[(?:System(?: note)?: [A-Z]|Note: model was just|The user (?:sent|attached|attempted|shared) "
    r"|User (?:sent|attached) |You can examine it|Triggering message id:|Voice input —|Voice channel now:"
    r"|voice message could not|Delivered from )(?:[^\[\]]|\[[^\[\]]*+\])*+\]",
)
_LEADING_NOTES = rf"(?:\s*+(?:{'|'.join(_NOTES)}))*+\s*"
_IMAGE_HINT = r"(?m)^\[Image attached(?: at)?: [^\n]*\]$"
_ATTACHED = r"\n\n--- (?:Context Warnings|Attached Context) ---\n"
_HISTORY = r"(?m)^\[(?:Recent channel messages|Context around the replied-to|Thread context —|Observed Telegram group)"
_HISTORY_END = r"(?m)^\[(?:New message|End of thread context|Current addressed message - [^\]\n]{0,200})\]$"

_INVOKED_SKILL = "[IMPORTANT: The user has invoked the "
_SKILL_REQUEST = "The user has provided the following instruction alongside the skill invocation: "
_AUTOMATIC_SKILL = r'\[IMPORTANT: The "[^"\n]{1,200}" skill is auto-loaded\.'
_SKILL_END = (
    r"(?m)^(?:\[Skill (?:directory|setup note):|Resolve any relative paths|Load any of these with skill_view).*"
)


def spoken(text: str) -> str:
    """What the person said in a message that Hermes passes on as the user's. Empty if no person spoke."""
    text = _without_history(_without_notes(without_recall(text)))
    speaker = ""
    if not _is_machine(text) and not text.startswith(_INVOKED_SKILL) and (name := compiled(SPEAKER).match(text)):
        speaker, text = name[0], _without_notes(text[name.end() :])
    if _is_machine(text):
        return ""
    text = compiled(_ATTACHED).split(_without_skill(text), maxsplit=1)[0]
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
