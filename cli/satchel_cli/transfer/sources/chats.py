"""What chat exports share: the messages of a chat become turns, as capture would have kept them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from satchel import Turn
from satchel.models import MAX_TEXT, Role
from satchel_cli.transfer.items import Item
from satchel_cli.transfer.reading import UnreadableError, checked
from satchel_cli.transfer.sources.pages import as_name
from satchel_hermes.home.config import Config, digest
from satchel_hermes.screen.defuse import storable
from satchel_hermes.screen.filler import is_filler
from satchel_hermes.screen.private import PrivateWords, on_record
from satchel_hermes.screen.screening import screened


@dataclass(frozen=True)
class SourceMessage:
    id: str
    role: Role
    text: str
    said_at: datetime | None


@dataclass(frozen=True)
class SourceChat:
    program: str
    id: str
    title: str
    began: datetime
    messages: list[SourceMessage]


def items(config: Config, chat: SourceChat) -> list[Item]:
    """A list, so that a chat with one bad message is left out as a whole."""
    session = as_name(f"{chat.program}-{chat.id}")
    tags = [chat.program, as_name(screened(chat.title, config))] if chat.title.strip() else [chat.program]
    found = []
    said_at = chat.began
    private = PrivateWords()
    for number, exchange in enumerate(_exchanges(chat.messages), 1):
        said_at = exchange[0].said_at or said_at
        message, reply = _side(exchange, "user"), _side(exchange, "assistant")
        reply = "" if private.hear(message) else private.without_echoes(reply)
        with checked():
            turn = Turn(
                id=f"{chat.program}-{digest(chat.id, exchange[0].id)}",
                user=_worth_keeping(config, on_record(message)),
                assistant=_worth_keeping(config, reply),
                session=session,
                space=config.settings.space,
                said_at=said_at.astimezone(),  # Its "tomorrow" is on the user's calendar.
            )
            memories = turn.memories()
        where = f"{name_of(chat.title, chat.id)}, turn {number}"
        found += [Item(memory.model_copy(update={"tags": tags}), where, dated=False) for memory in memories]
    return found


def name_of(title: object, chat_id: object) -> str:
    return f'the chat "{str(title)[:60]}"' if title else f"the chat {str(chat_id)[:60]}"


def branch(parents: dict[str, str | None], leaf: str) -> list[str]:
    """The ids from the root of a tree down to `leaf`."""
    path: dict[str, None] = {}
    current: str | None = leaf
    while current is not None and current in parents:
        if current in path:
            raise UnreadableError("its messages form a loop")
        path[current] = None
        current = parents[current]
    return list(reversed(path))


def texts_of(parts: Iterable[Any]) -> str:
    return "\n\n".join(part.strip() for part in parts if isinstance(part, str) and part.strip())


def _exchanges(messages: list[SourceMessage]) -> Iterator[list[SourceMessage]]:
    """Each message of the user's, with the replies to it."""
    exchange: list[SourceMessage] = []
    for message in messages:
        if message.role == "user" and exchange:
            yield exchange
            exchange = []
        exchange.append(message)
    if exchange:
        yield exchange


def _side(exchange: list[SourceMessage], role: Role) -> str:
    return storable(texts_of(message.text for message in exchange if message.role == role))


def _worth_keeping(config: Config, text: str) -> str:
    if is_filler(text):
        return ""
    # The importer screens each memory. A text that makes several is screened whole, or a secret could be cut in two.
    return screened(text, config) if len(text) > MAX_TEXT else text
