"""Chats from before distilling was on, and imported ones. They are read only when a person asks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from satchel import Client, Memory, distilling
from satchel.distilling import Messages
from satchel.models import MAX_BATCH
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.screen.private import on_record
from satchel_hermes.service.connection import Connection, Deadline
from satchel_hermes.state.distilling import Priority
from satchel_hermes.state.transaction import State

_CALL_SECONDS = 120


@dataclass
class DistillingPlan:
    """`batches` are the unread messages, without their texts. Each is of one chat."""

    batches: list[list[Memory]] = field(default_factory=list)
    requests: int = 0
    tokens: int = 0
    turns_of_other_homes: int = 0

    @property
    def turns(self) -> int:
        return sum(message.origin.role == "user" for batch in self.batches for message in batch)


class Earlier:
    def __init__(self, config: LiveConfig, state: State, connection: Connection) -> None:
        self._config = config
        self._state = state
        self._connection = connection

    def service_has_model(self) -> bool:
        """Raises UnsupportedError if the service has no jobs to give."""
        return distilling.estimate(self._client(), Messages(space=self._config().settings.space, ids=[])).has_model

    def plan(self, spaces: Sequence[str], since: datetime) -> DistillingPlan:
        plan = DistillingPlan()
        for space in spaces:
            for batch in self._batches(space, since, plan):
                estimate = distilling.estimate(self._client(), _named(batch))
                if estimate.requests:
                    plan.batches.append([message for message in batch if message.id in estimate.unread])
                    plan.requests += estimate.requests
                    plan.tokens += estimate.tokens
        return plan

    def owe_to_hermes(self, plan: DistillingPlan) -> None:
        own_space = self._config().settings.space
        with self._state.transaction() as tx:
            for batch in plan.batches:
                tx.undistilled.add(batch, Priority.OWNER_EARLIER if batch[0].space == own_space else Priority.OTHERS, 0)

    def owe_to_service(self, plan: DistillingPlan) -> None:
        for batch in sorted(plan.batches, key=lambda batch: batch[0].said_at):
            distilling.queue(self._client(), _named(batch))

    def _batches(self, space: str, since: datetime, plan: DistillingPlan) -> Iterator[list[Memory]]:
        chats: dict[str, list[Memory]] = defaultdict(list)
        listed = self._client().list(
            spaces=[space], types=["episode"], since=since, oldest_first=True, page_size=MAX_BATCH
        )
        for message in listed:
            origin = message.origin
            if not (origin.kind == "turn" and origin.role and origin.session):
                continue
            if not self._is_ours(message, origin.session):
                plan.turns_of_other_homes += origin.role == "user"
            elif on_record(message.text).strip() == message.text.strip():  # An older release kept what was not.
                chats[origin.session].append(message.model_copy(update={"text": ""}))
        for messages in chats.values():
            for start in range(0, len(messages), MAX_BATCH):
                yield messages[start : start + MAX_BATCH]

    def _is_ours(self, message: Memory, session: str) -> bool:
        """Whether this home captured or imported it. Its consent does not cover another home's chats."""
        with self._state.read_only() as tx:
            return tx.sessions.joined_at(session) is not None or message.space in tx.imports.of(message.id)

    def _client(self) -> Client:
        return self._connection.client(Deadline(_CALL_SECONDS), retries=3)


def _named(batch: Sequence[Memory]) -> Messages:
    return Messages(space=batch[0].space, ids=[message.id for message in batch])
