"""Claims the service's jobs for the turns that are owed, has a model answer them, and posts the replies."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from satchel import Client, Memory, distilling
from satchel.distilling import MAX_REPLY, Answer, Claim, Job
from satchel.filelock import FileLock
from satchel_hermes.engine.delivery import Delivery
from satchel_hermes.engine.distilling.budget import Budget
from satchel_hermes.engine.distilling.model import Ask, LentModelError
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.screen.defuse import storable
from satchel_hermes.screen.screening import screened
from satchel_hermes.service.connection import Connection, Deadline
from satchel_hermes.state.distilling import OwedChat, Priority
from satchel_hermes.state.transaction import State

Outcome = Literal["done", "busy"]

CHOOSING_A_MODEL = "Choose another under `auxiliary.satchel_distill` in Hermes's config.yaml."
_CALL_SECONDS = 60
_DELIVERY_SECONDS = 10
_MOST_REQUEST_BYTES = 32_000  # Twice what Satchel's service sends. It bounds the cost, whatever a service asks.
_BYTES_IN_A_TOKEN = 4


class JobRunner:
    def __init__(self, config: LiveConfig, state: State, connection: Connection, delivery: Delivery) -> None:
        self.budget = Budget(config, state)
        self._config = config
        self._state = state
        self._connection = connection
        self._delivery = delivery

    def owe(self, messages: Sequence[Memory], *, is_owner: bool) -> None:
        """Record that the messages of a turn were captured with consent."""
        with self._state.transaction() as tx:
            tx.undistilled.add(messages, Priority.OWNER if is_owner else Priority.OTHERS, time.time())

    def end(self, session: str) -> None:
        """Make a chat due now, without waiting for it to go quiet."""
        with self._state.best_effort() as tx:
            tx.undistilled.end(session)

    def chats(self) -> list[OwedChat]:
        with self._state.read_only() as tx:
            return tx.undistilled.chats()

    def turns(self, *, set_aside: bool = False) -> int:
        with self._state.read_only() as tx:
            return tx.undistilled.turns(set_aside=set_aside)

    @contextmanager
    def lock(self, patience: float) -> Iterator[bool]:
        """Try to be the only one in this home who asks the model, and yield whether that worked."""
        lock = FileLock(self._config.home.state / "distill.lock")
        try:
            yield lock.acquire(patience)
        finally:
            lock.release()

    def answer_next(self, chat: OwedChat, ask: Ask) -> Outcome:
        """Deal with the next stretch of a chat, in at most one request. The caller has the lock and the budget."""
        # What is queued may forget or edit something that the request would show.
        if not self._delivery.deliver(patience=_DELIVERY_SECONDS):
            return "busy"
        with self._state.transaction() as tx:
            claim = Claim(space=chat.space, ids=tx.undistilled.ids_of(chat), reader=tx.undistilled.reader())
        claimed = distilling.claim(self._client(), claim)
        if claimed.busy or not set(claimed.ids) & set(claim.ids):
            return "busy"
        if claimed.job:
            try:
                is_kept = self._answer(claimed.job, ask)
            except LentModelError as error:
                self.budget.failed(str(error), error.retry_after)
                if error.blames_request:
                    with self._state.transaction() as tx:
                        tx.undistilled.count_attempt(claimed.ids, chat.space)
                raise
            self.budget.succeeded()
            if not is_kept:  # Something was forgotten meanwhile. What is left will be asked for again.
                return "done"
        with self._state.transaction() as tx:
            tx.undistilled.drop(claimed.ids, chat.space)
            tx.marks.outdate_briefs()
        return "done"

    def _answer(self, job: Job, ask: Ask) -> bool:
        """False if the service discarded the reply."""
        size = len(f"{job.instructions}{job.prompt}".encode())
        if size > _MOST_REQUEST_BYTES:
            raise LentModelError("The service's request is too large to send. Upgrade Satchel.", blames_request=True)
        # Screened again, for secrets that this home has learnt of since, and for what an older release stored.
        prompt = screened(job.prompt, self._config())
        self.budget.begin_request()
        reply = ask(job.instructions, prompt)
        self.budget.count_tokens(reply.tokens or (size + len(reply.text)) // _BYTES_IN_A_TOKEN)
        if reply.is_cut_off:  # Any JSON in it may be a draft.
            raise LentModelError(f"The replies of Hermes's model are cut off. {CHOOSING_A_MODEL}", blames_request=True)
        answer = Answer(lease=job.lease, text=storable(reply.text[-MAX_REPLY:]))
        outcome = distilling.answer(self._client(), answer).outcome
        if outcome == "unusable":
            message = f"Hermes's model does not reply in the JSON asked for. {CHOOSING_A_MODEL}"
            raise LentModelError(message, blames_request=True)
        return outcome == "marked"

    def _client(self) -> Client:
        return self._connection.client(Deadline(_CALL_SECONDS))
