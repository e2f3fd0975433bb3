"""Hermes's earlier chats, kept as capture would have kept them had Satchel been there."""

from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from satchel import Capability, Turn
from satchel_cli.transfer.items import Entry, Item, Notice, Skip, Source
from satchel_cli.transfer.reading import UnreadableError, checked
from satchel_cli.transfer.sources.transcripts import Exchange, Session, Transcripts
from satchel_cli.transfer.stored import everything_in
from satchel_hermes.home.config import Config, digest
from satchel_hermes.home.paths import Home
from satchel_hermes.memory import Pause, Transfer
from satchel_hermes.screen.filler import is_filler
from satchel_hermes.screen.private import PrivateWords, on_record
from satchel_hermes.screen.screening import screened
from satchel_hermes.service.connection import Connection
from satchel_hermes.spaces import visible_spaces
from satchel_hermes.terminal.output import counted

_PREFIX = "history-"
_START_SECONDS = 60  # Hermes stamps a message before it tells the provider of it.


class _Lineage:
    """What has been said in the sessions with one root. Compressing and branching copy messages, under new times."""

    def __init__(self) -> None:
        self._replies: dict[str, int] = {}  # How many different ones each message has had.
        self._answers: set[str] = set()
        self.private = PrivateWords()

    def admit(self, exchange: Exchange) -> tuple[str, bool] | None:
        """None for a copy. Else a key that no renumbering of rows changes, and whether the user's side is new."""
        asked, answer = digest(exchange.user), digest(exchange.assistant)
        replies = self._replies.get(asked)
        if replies is not None and (not exchange.assistant or answer in self._answers):
            return None
        self._answers.add(answer)
        self._replies[asked] = (replies or 0) + bool(exchange.assistant)
        return f"{asked} {replies or 0}", replies != 0


class History:
    def __init__(self, config: Config, transfer: Transfer, pause: Pause, connection: Connection) -> None:
        self._config = config
        self._transfer = transfer
        self._pause = pause
        self._connection = connection

    def source(self, path: Path) -> Source:
        profiles = {None, self._config.home.profile, Home(path.parent).profile}
        return Source(f"Hermes's history in {path}", self._entries(Transcripts(path), profiles))

    def _entries(self, transcripts: Transcripts, profiles: set[str | None]) -> Iterator[Entry]:
        with closing(transcripts):
            for _, family in groupby(transcripts.sessions(), lambda session: session.root):
                lineage = _Lineage()
                for session in family:
                    try:
                        space = self._space(session, profiles)
                        yield from self._session(session, space, transcripts.exchanges(session), lineage)
                    except UnreadableError as error:
                        yield Skip(f"session {session.id}", str(error))

    def _space(self, session: Session, profiles: set[str | None]) -> str:
        caller, config = session.caller, self._config
        if session.profile not in profiles:
            raise UnreadableError(f"it belongs to the profile {session.profile}")
        if space := visible_spaces(caller, config).turns_to:
            return space
        if caller.kind in ("unattended", "webhook"):
            raise UnreadableError(f"no person spoke in it ({caller.platform})")
        if caller.key and not config.can(Capability.SPACES):
            raise UnreadableError(f"it is with {caller.identity}, and {config.service_title} cannot keep people apart")
        raise UnreadableError(f"Hermes did not record who spoke in it ({caller.platform})")

    def _session(self, session: Session, space: str, exchanges: list[Exchange], lineage: _Lineage) -> Iterator[Entry]:
        since, captured = self._captured(session, space) if exchanges else (0, set())
        left_out = 0
        for number, exchange in enumerate(exchanges, 1):
            has_private_text = lineage.private.hear(exchange.user)
            if not (admitted := lineage.admit(exchange)):
                continue
            key, user_is_new = admitted
            ended = exchange.answered_at or exchange.said_at + _START_SECONDS
            said = on_record(exchange.user)
            reply = "" if has_private_text else lineage.private.without_echoes(exchange.assistant)
            user, assistant = self._worth_keeping(said), self._worth_keeping(reply)
            off_record = not said or exchange.asks_to_forget or any(map(self._pause.covers, (exchange.said_at, ended)))
            if off_record or ended >= since or digest(user or assistant) in captured:
                left_out += 1
                continue
            with checked():
                said_at = datetime.fromtimestamp(exchange.said_at, UTC).astimezone()
                turn_id = _PREFIX + digest(session.id, key)
                turn = Turn(
                    id=turn_id, user=user, assistant=assistant, session=session.id, space=space, said_at=said_at
                )
            for memory in turn.memories():
                is_users = memory.origin.role == "user"
                # Someone linked as an owner since the last import has these in the space that they had then.
                if (user_is_new or not is_users) and self._transfer.records_of(memory.id).keys() <= {space}:
                    redacted = user != exchange.user if is_users else assistant != exchange.assistant
                    yield Item(memory, f"session {session.id}, turn {number}", dated=False, redacted=redacted)
        if left_out:
            yield Notice(
                f"session {session.id}", f"{counted(left_out, 'turn')} left out, as captured already or off the record"
            )

    def _worth_keeping(self, text: str) -> str:
        return "" if is_filler(text) else screened(text, self._config)

    def _captured(self, session: Session, space: str) -> tuple[float, set[str]]:
        """When Satchel joined the session, and hashes of what it captured there if that was in another home."""
        if (since := self._transfer.joined_at(session.id)) is not None:
            return since, set()
        since, captured = float("inf"), set()
        if self._config.can(Capability.BATCH) and session.id.isprintable() and 0 < len(session.id) <= 256:
            for memory in everything_in(self._connection, space, session.id):
                if memory.origin.kind == "turn" and not memory.id.startswith(_PREFIX):
                    since = min(since, memory.said_at.timestamp())
                    captured.add(digest(memory.text))
        return since, captured
