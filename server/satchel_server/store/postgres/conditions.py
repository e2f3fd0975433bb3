"""Which passages a search may see, as SQL for the tables `passages` and `vectors`."""

import hashlib
from dataclasses import dataclass

from satchel.visibility import Visibility
from satchel_server.store.sql import rows


@dataclass(frozen=True)
class Condition:
    sql: str
    parameters: tuple[object, ...] = ()

    def __and__(self, other: "Condition") -> "Condition":
        return Condition(f"{self.sql} AND {other.sql}", (*self.parameters, *other.parameters))


def visible(account: int, visibility: Visibility) -> Condition:
    shown = admitted(account, visibility)
    if own := hidden(visibility):
        shown &= Condition(f"({own.sql}) IS NOT TRUE", own.parameters)
    return shown


def admitted(account: int, visibility: Visibility) -> Condition:
    """Those that are visible unless they are `hidden`."""
    narrowing, values = rows.narrowing(visibility)
    active = " AND active" if visibility.active_only else ""
    return Condition(f"account = ? AND space IN ?{narrowing}{active}", (account, visibility.spaces, *values))


def hidden(visibility: Visibility) -> Condition | None:
    """The turns that the asker already has."""
    if not visibility.hidden_session:
        return None
    turns = Condition("turn_of = ?", (visibility.hidden_session,))
    if visibility.hidden_since:
        turns &= Condition("said_at >= ?", (rows.to_micros(visibility.hidden_since),))
    return turns


def thread_number(account: int, space: str, session: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{account}\n{space}\n{session}".encode(), digest_size=8).digest()) >> 1
