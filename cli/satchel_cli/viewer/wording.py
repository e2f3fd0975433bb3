"""Failures as the page words them. A terminal also shows routes and class names, which help nobody here."""

import re
from dataclasses import asdict

from pydantic import ValidationError

from satchel import NotFoundError, SatchelError
from satchel.models import MAX_QUERY, MAX_TEXT
from satchel_hermes.memory import HomeMemory, Saved

_EXCHANGE = re.compile(r" ?\((\S+) answered (\d{3}) to [A-Z]+ \S*\)")
_CAUSES = {
    401: "refused the key",
    402: "asks for payment",
    403: "does not allow this",
    404: "does not know what was asked for",
    429: "is getting too many requests",
    502: "cannot reach the service behind it",
    503: "is not available just now",
    504: "did not answer in time",
    507: "is out of room",
}
_REWORDINGS = [
    (re.compile(r"\(the connection broke: \w+\)"), "(the connection broke)"),
    (re.compile(r"\[(?:Errno|WinError|SSL)[^\]]*\] ?| ?\(_ssl\.c:\d+\)"), ""),
    (re.compile(r"\w+ in [\w<>]+\. Hermes's log has the traceback\."), "A fault of its own, which is in the log."),
    (re.compile(r" ?\(\w+(?:Error|Exception)\)|\b[A-Z]\w+(?:Error|Exception)\b:? ?"), ""),
]
_FIELDS = {
    "text": f"A text must have between 1 and {MAX_TEXT:,} characters.",
    "query": f"A search may have {MAX_QUERY:,} characters.",
    "tags": "A memory may have 32 tags, each of one line and up to 256 characters.",
    "since": "A day must lie between the years 1900 and 3000.",
    "until": "A day must lie between the years 1900 and 3000.",
}


def explain(memory: HomeMemory, error: SatchelError) -> str:
    message = memory.explain(error)
    is_about_a_memory = (error.status or "no memory" in message.lower()) and "Check that the URL" not in message
    if isinstance(error, NotFoundError) and is_about_a_memory:
        return "That memory is no longer there. It was forgotten or replaced elsewhere."
    return plain(message)


def problem(memory: HomeMemory, error: SatchelError | None) -> str | None:
    return explain(memory, error) if error else None


def plain(message: str) -> str:
    """One of Satchel's messages, with its cause in words. Some were recorded long ago, so only their text is known."""
    if exchange := _EXCHANGE.search(message):
        host, status = exchange[1], int(exchange[2])
        cause = _CAUSES.get(status, "failed" if status >= 500 else "did not accept the request")
        message = f"The service at {host} {cause}. {_EXCHANGE.sub('', message)}"
    for pattern, replacement in _REWORDINGS:
        message = pattern.sub(replacement, message)
    return message.strip()


def fate(saved: Saved) -> dict[str, object]:
    """How far a write got."""
    return asdict(saved) | {"reason": saved.reason and plain(saved.reason)}


def describe_fields(error: ValidationError) -> str:
    named = {part for each in error.errors() for part in each["loc"]}
    rules = dict.fromkeys(rule for name, rule in _FIELDS.items() if name in named)
    return " ".join(rules) or "The address may be incomplete. Choose a view, and try again."
