"""The two ways to say what is to be forgotten: a subject that it mentions, or a filter that it passes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from satchel import Memory
from satchel.subject import Subject
from satchel_hermes.home.config import Config
from satchel_hermes.screen.defuse import storable
from satchel_hermes.screen.redact import REDACTED
from satchel_hermes.screen.screening import screened


class Mention:
    """A subject as it was typed: words, which match in their plain inflections, and secrets, which match exactly."""

    def __init__(self, subject: str, config: Config) -> None:
        subject = storable(subject).strip()
        clean = screened(subject, config)
        around_secrets = clean.split(REDACTED)
        secrets = _between(around_secrets, subject)
        self._secrets = [_pattern_for(secret) for secret in secrets]
        words = " ".join(around_secrets) if secrets else subject
        self._words = Subject(words)
        # What a service may be asked. A secret is never sent to one.
        self.query = subject if clean == subject else None

    def names_something(self) -> bool:
        return bool(self._secrets or self._words)

    def stands_in(self, text: str) -> bool:
        if not self._secrets:
            return self._words.stands_in(text)
        if not all(secret.search(text) for secret in self._secrets):
            return False
        return not self._words or self._words.stands_in(text)

    def among(self, memories: Iterable[Memory]) -> Iterator[Memory]:
        """The memories that mention the subject, and the replies to them. A message must come before its reply."""
        turns = set()
        for memory in memories:
            turn = (memory.space, memory.origin.turn)
            is_reply = memory.origin.role == "assistant" and turn in turns
            in_a_tag = bool(self._secrets) and any(map(self.stands_in, memory.tags))
            if is_reply or in_a_tag or self.stands_in(memory.text):
                if memory.origin.role == "user" and memory.origin.turn:
                    turns.add(turn)
                yield memory


@dataclass(frozen=True)
class Selection:
    """A filter for forgetting in bulk. A memory must meet every condition that is set."""

    session: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    tags: tuple[str, ...] = ()
    imported_from: Path | None = None  # Only the record of imports can tell this, so `admits` leaves it out.

    def admits(self, memory: Memory) -> bool:
        if self.session and memory.origin.session != self.session:
            return False
        if self.since and memory.said_at < self.since:
            return False
        if self.until and memory.said_at >= self.until:
            return False
        return set(map(_plain_tag, self.tags)) <= set(map(_plain_tag, memory.tags))


def _plain_tag(tag: str) -> str:
    return tag.removeprefix("#").casefold()  # `satchel list` shows a tag with a #.


def _between(parts: list[str], text: str) -> list[str]:
    """What stands in `text` between its `parts`, which is what redaction took out."""
    if len(parts) == 1:
        return []
    first, *middle, last = parts
    rest = text.removeprefix(first).removesuffix(last)
    found = []
    for part in middle:
        end = rest.find(part, 1)
        if end < 0:
            break
        found.append(rest[:end])
        rest = rest[end + len(part) :]
    # The marker itself was in the text already, and is no secret.
    return [secret for secret in (*found, rest) if secret and secret != REDACTED]


def _pattern_for(secret: str) -> re.Pattern[str]:
    if secret.isalpha() or secret.isdigit():  # Such as a PIN, which is no part of a longer number.
        return re.compile(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])")
    return re.compile(re.escape(secret))
