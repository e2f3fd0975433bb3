"""What a model is shown of a conversation, and the check of what it writes against that."""

from collections.abc import Iterable, Sequence

from satchel.models import Memory, MemoryType, Origin
from satchel.text import keywords

# About 3,000 tokens of English, so that a prompt and its answer fit a model with a context of 8,192.
PROMPT_CHARS = 12_000

_SPEAKERS = keywords("user assistant")


def is_message(memory: Memory) -> bool:
    return memory.origin.kind == "turn" and memory.origin.role is not None and memory.status == "active"


def line(message: Memory, most: int) -> str:
    """One line, so that no text can pass for another message. Of a long one, the two ends."""
    text = message.text if len(message.text) <= most else f"{message.text[: most // 2]} … {message.text[-most // 2 :]}"
    return f"{(message.origin.role or 'note').capitalize()}: {' '.join(text.split())}"


def fitting(messages: Iterable[Memory], most_each: int) -> list[Memory]:
    """As many of the first messages as fit in a prompt."""
    taken, room = [], PROMPT_CHARS
    for message in messages:
        if (room := room - len(line(message, most_each))) < 0:
            break
        taken.append(message)
    return taken


def content_words(text: str) -> set[str]:
    return keywords(text) - _SPEAKERS


def vetted(written: str, sources: Sequence[Memory], *, most: int, share: float) -> str | None:
    """`written` on one line, if it is short, printable, and has at least this share of its words from `sources`."""
    text = " ".join(written.split())
    if len(text) > most or not text.replace("\u200c", "").replace("\u200d", "").isprintable():
        return None
    words = content_words(text)
    if len(words) < 2 or len(words & _words_of(sources)) < share * len(words):
        return None
    return text


def repeats(text: str, other: str) -> bool:
    return content_words(text) == content_words(other)


def derived(text: str, kind: MemoryType, sources: Sequence[Memory], tags: Sequence[str] = ()) -> Memory:
    """A memory in the space of its sources, dated like the last of them."""
    last = max(sources, key=lambda source: source.said_at)
    origin = Origin(kind="derived", session=last.origin.session, sources=[source.id for source in sources])
    return Memory(text=text, type=kind, space=last.space, tags=list(tags), origin=origin, said_at=last.said_at)


def _words_of(memories: Sequence[Memory]) -> set[str]:
    return {word for memory in memories for word in keywords(memory.text)}
