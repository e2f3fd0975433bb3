"""What the stores of other memory plugins share: rows that may be several people's, and SQLite."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from satchel import SatchelError
from satchel.models import Role, Status
from satchel_cli.transfer.items import Entry, Notice, Skip
from satchel_cli.transfer.reading import UnreadableError, open_database
from satchel_cli.transfer.sources import chats, pages
from satchel_hermes.errors import UsageError
from satchel_hermes.home.config import Config
from satchel_hermes.terminal.output import ask, counted, tell

NOBODY = "nobody"  # Stands for the user of a row that names none.
_MOST_NAMED = 20


@dataclass(frozen=True)
class Row:
    key: str
    text: str
    said_at: datetime | None
    user: str = NOBODY
    status: Status = "active"
    tags: list[str] = field(default_factory=list)
    role: Role | None = None  # Set for a message of a chat, as is `session`.
    session: str = ""


Rows = Callable[[], Iterable[Row | Skip | Notice]]


def entries(config: Config, program: str, rows: Rows, modified: datetime, users: list[str]) -> Iterator[Entry]:
    """The rows of `users`. `rows` is called twice: whose they are is settled before any is taken."""
    try:
        counts = Counter(row.user for row in rows() if isinstance(row, Row))
    except UnreadableError as error:
        raise UnreadableError(f"Cannot import the export: {error}.") from error
    chosen = _choose(counts, users)
    for row in rows():
        if not isinstance(row, Row):
            yield row
        elif row.user in chosen:
            try:
                yield from _row(config, program, row, modified)
            except UnreadableError as error:
                yield Skip(f"memory {row.key}", str(error))
    if others := sum(count for user, count in counts.items() if user not in chosen):
        yield Notice("Left out", f"{counted(others, 'memory', 'memories')} of other users")


def has_passed(moment: datetime | None) -> bool:
    return moment is not None and moment < datetime.now(UTC)


def tables(path: Path) -> set[str]:
    return {row["name"] for row in table_rows(path, "sqlite_master")}


def table_rows(path: Path, table: str) -> Iterator[dict[str, Any]]:
    try:
        with closing(open_database(path)) as connection:
            connection.text_factory = lambda content: content.decode(errors="replace")
            yield from map(dict, connection.execute(f"SELECT * FROM {table}"))
    except sqlite3.Error as error:
        raise SatchelError(f"Cannot read {path}: {error}. Check the file, or use a backup of it.") from error


def _row(config: Config, program: str, row: Row, modified: datetime) -> Iterator[Entry]:
    if row.role:
        chat = chats.SourceChat(
            program, row.session, "", modified, [chats.SourceMessage(row.key, row.role, row.text, row.said_at)]
        )
        for item in chats.items(config, chat):
            yield replace(item, memory=item.memory.model_copy(update={"status": row.status}))
        return
    fields = {"type": "fact", "status": row.status, "space": config.settings.space}
    tags = [program, *row.tags]
    page = pages.SourcePage(
        f"memory {row.key}", "plugin", f"{program}:{row.key}", row.text.strip(), modified, {}, tags, fields, row.said_at
    )
    yield from pages.entries(config, page)


def _choose(counts: Counter[str], users: list[str]) -> set[str]:
    if not users and len(counts.keys() - {NOBODY}) <= 1:
        return set(counts)
    named = ", ".join(f"{user} ({count:,})" for user, count in counts.most_common(_MOST_NAMED))
    named += ", and others" if len(counts) > _MOST_NAMED else ""
    if not users:
        tell(f"It holds the memories of: {named}.")
        answer = ask("Which of them are you?")
        if not answer:
            raise UsageError("Say whose to take with --user NAME, which may be repeated. Nothing was imported.")
        users = [answer]
    if unknown := [user for user in users if user not in counts]:
        raise UsageError(f"It holds nothing of {unknown[0]}. Give --user one of: {named}.")
    return set(users)
