"""Has the service's own model work through the jobs, off the path of any request and outside any transaction."""

import logging
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from satchel.distilling import MAX_REPLY, Answer, Claim, Messages
from satchel.errors import SatchelError
from satchel.models import MAX_BATCH, Listing, Memory
from satchel_server.errors import ModelError, Refusal, SlowModelError, UnusableError, frames_of
from satchel_server.highlights.distill import checks, material, reflection, summaries
from satchel_server.highlights.distill.leasing import Leasing
from satchel_server.highlights.distill.llm import LanguageModel, seconds
from satchel_server.highlights.distill.replies import Shape
from satchel_server.ranking.engine import SearchEngine
from satchel_server.store import writes
from satchel_server.store.base import Store
from satchel_server.store.jobs import JobRow
from satchel_server.store.transaction import Transaction

logger = logging.getLogger(__name__)

_POLL_SECONDS = 1
_LONGEST_PAUSE = 3600
_LONGEST_RETRY_AFTER = 86_400
_BUSY_SECONDS = 60
_READER = "service"
_ATTEMPTS = 3
_LEASE_MARGIN = 2  # Times the model's timeout: a question may be put twice, with options and without.
_MICROSECOND = timedelta(microseconds=1)
_MOST_REFLECTING = 2  # Each holds one of the threads that also answer searches.
_MOST_REFLECTED_SPACES = 10


class _LeaseLostError(Exception):
    """The job was renewed by a later turn, or has gone to another replica."""


class _UnexpectedError(SatchelError):
    """Stands for an exception whose own message could quote a memory."""


class Distiller:
    def __init__(self, store: Store, search: SearchEngine, settings: Mapping[str, str]) -> None:
        self.model = LanguageModel(settings)
        self._quiet_seconds = seconds(settings, "SATCHEL_LLM_QUIET_SECONDS", 600)
        self._store = store
        self._search = search
        self._leasing = Leasing(store, has_model=True)
        self._job: JobRow | None = None
        self._rest: JobRow | None = None  # For what follows the stretch under way, if its chat goes on.
        self._set_aside: dict[int, SatchelError] = {}  # The cause, for each account, until one of its jobs succeeds.
        self._last_account = 0
        self._failure: SatchelError | None = None
        self._failures = 0  # In a row.
        self._asked = False  # Whether the job under way needed the model, and so shows that it works.
        self._reflecting = threading.Semaphore(_MOST_REFLECTING)
        self._work = threading.Event()
        self._closing = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._run, name="satchel-distiller", daemon=True).start()

    def owe(self, transaction: Transaction, account: int, memory: Memory) -> None:
        """Note the work that a new memory brings, in the transaction that stores it."""
        if not material.is_message(memory):
            return
        if session := memory.origin.session:
            quiet_at = time.time() + self._quiet_seconds
            transaction.add_job(JobRow(account, memory.space, "marks", session, memory.said_at), quiet_at)
            transaction.add_job(JobRow(account, memory.space, "summary", session, memory.said_at), quiet_at)
        elif memory.origin.turn:
            transaction.add_job(JobRow(account, memory.space, "facts", memory.origin.turn, memory.said_at), time.time())

    def queue(self, transaction: Transaction, account: int, request: Messages) -> int:
        """Have chats marked now, from the first of these messages on. Returns how many messages those are."""
        self._set_aside.pop(account, None)  # Whoever waits for this try must not be told that it has failed.
        messages = transaction.readings.messages(request.space, request.ids).values()
        for message in messages:
            if session := message.origin.session:
                transaction.add_job(JobRow(account, message.space, "marks", session, message.said_at), time.time())
        return len(messages)

    def wake(self) -> None:
        self._work.set()

    def owed(self, account: int) -> int:
        return self._store.jobs.owed(account, self.model.identity)

    def problem(self, account: int) -> str | None:
        cause = self._set_aside.get(account)
        if cause and self._store.jobs.has_set_aside(account):  # Another replica may have done the work since.
            return f"Distilling is failing, and has set work aside; turns are kept. {cause}"
        failure = self._failure
        if isinstance(failure, UnusableError):
            return None
        return f"Distilling waits, and loses nothing. {failure}" if failure and self.owed(account) else None

    @property
    def busy(self) -> bool:
        """Whether work is getting done, which keeps a private service from exiting."""
        return self._job is not None and self._failure is None

    def reflect(self, account: int, spaces: Sequence[str]) -> list[Memory]:
        if len(spaces) > _MOST_REFLECTED_SPACES:
            raise Refusal(422, f"Reflect on at most {_MOST_REFLECTED_SPACES} spaces at a time.")
        if not self._reflecting.acquire(blocking=False):
            raise Refusal(429, "The service's model is busy reflecting.", {"Retry-After": "10"})
        try:
            search = partial(self._search.search, account)
            latest = (reflection.latest_messages(self._store, account, space) for space in dict.fromkeys(spaces))
            return [p for messages in latest if messages for p in reflection.propose(self.model.ask, search, messages)]
        except ModelError as error:
            raise Refusal(502, str(error)) from None
        finally:
            self._reflecting.release()

    def close(self) -> None:
        """Hand back the job under way, rather than wait for the model."""
        self._closing.set()
        self._work.set()
        if job := self._job:
            try:
                self._store.jobs.release(job, time.time())
            except Refusal as error:
                logger.warning("A job stays leased for a while. %s", error)

    def _run(self) -> None:
        while not self._closing.is_set():
            self._work.clear()
            try:
                if not self._do_next():
                    self._work.wait(min(_POLL_SECONDS, self._quiet_seconds))
            except Exception as error:  # noqa: BLE001 - reported by /v1/account, and tried again.
                self._failure = _explained(error)
                self._failures += 1
                logger.warning("Distilling failed. %s%s", self._failure, frames_of(error))
                if not isinstance(error, UnusableError):
                    self._closing.wait(self._pause(self._failure))

    def _do_next(self) -> bool:
        job = self._store.jobs.claim(self.model.identity, self._last_account, time.time(), self._lease_end())
        if job is None:
            return False
        self._job, self._last_account = job, job.account
        self._rest, self._asked = None, False
        try:
            self._do(job)
        except _LeaseLostError:
            pass
        except Exception as error:
            self._put_back(job, _explained(error))
            raise
        finally:
            self._job = None
        if self._asked:
            self._failure, self._failures = None, 0
            self._set_aside.pop(job.account, None)
        return True

    def _put_back(self, job: JobRow, error: SatchelError) -> None:
        """Send a job that failed to the back of the line, or give up on its stretch."""
        due = time.time()
        if _is_the_jobs_fault(error):
            job = replace(job, attempts=job.attempts + 1)
            due += 2 ** (job.attempts - 1)
        if job.attempts < _ATTEMPTS:
            self._store.jobs.release(job, due)
        else:
            self._set_aside[job.account] = error
            self._give_up(job, due)
        if error.retry_after:
            self._store.jobs.postpone(time.time() + self._pause(error))

    def _give_up(self, job: JobRow, due: float) -> None:
        """Go on with the rest of the chat. If there is none, the job is left for another model."""
        if self._rest is None:
            self._store.jobs.release(job, due, gave_up=self.model.identity)
            return
        logger.warning("Part of a chat is passed over after %d tries.", _ATTEMPTS)
        with self._store.transaction(job.account) as transaction:
            if transaction.finish_job(job):
                transaction.add_job(self._rest, time.time())

    def _do(self, job: JobRow) -> None:
        if job.kind == "facts":
            turn = self._store.turn(job.account, job.space, job.subject)
            # A message that names a chat is read with that chat.
            memories = [memory for memory in turn if not memory.origin.session][:MAX_BATCH]
        else:
            chat = Listing(
                spaces=[job.space], session=job.subject, types=["episode"], since=job.since, oldest_first=True
            )
            memories = self._store.page(job.account, chat, None, MAX_BATCH)
        if job.kind == "summary":
            self._summarise(job, memories)
        else:
            self._mark(job, memories)
        self._search.wake()

    def _mark(self, job: JobRow, memories: Sequence[Memory]) -> None:
        """Answer the job that a client with a model would claim for these memories."""
        claim = Claim(space=job.space, ids=[memory.id for memory in memories], reader=_READER)
        claimed = self._leasing.claim(job.account, claim)
        done = set(claimed.ids)
        left = [memory for memory in memories if memory.id not in done]
        if request := claimed.job:
            self._rest = _rest_of(job, memories, left)
            self._renew(job)
            reply = self.model.reply(request.instructions, request.prompt, checks.Marks)
            text = reply[-MAX_REPLY:].encode(errors="replace").decode()
            outcome = self._leasing.answer(job.account, Answer(lease=request.lease, text=text)).outcome
            if outcome == "unusable":
                raise self.model.unusable()
            if outcome == "discarded":
                left = list(memories)
        with self._store.transaction(job.account) as transaction:
            if not transaction.finish_job(job):
                raise _LeaseLostError
            if left:
                due = time.time() + (_BUSY_SECONDS if claimed.busy else 0)
                transaction.add_job(replace(job, since=left[0].said_at), due)
            elif len(memories) == MAX_BATCH and job.kind == "marks":
                transaction.add_job(_after(job, memories), time.time())

    def _summarise(self, job: JobRow, memories: Sequence[Memory]) -> None:
        sources = summaries.first_stretch(memories)
        has_more = len(memories) == MAX_BATCH or sum(map(material.is_message, memories)) > len(sources)
        if sources and has_more:
            self._rest = _after(job, sources)
        found = summaries.summarise(partial(self._ask, job), sources)
        with self._store.transaction(job.account) as transaction:
            if not transaction.finish_job(job):
                raise _LeaseLostError
            if any(transaction.get(source.id, [job.space]) != source for source in sources):
                transaction.add_job(job, time.time())  # One was changed or forgotten while the model read it.
                return
            for summary in found:
                writes.store_one(transaction, summary)
            if self._rest:
                transaction.add_job(self._rest, time.time())

    def _ask(self, job: JobRow, instructions: str, prompt: str, shape: type[Shape]) -> Shape:
        self._renew(job)
        return self.model.ask(instructions, prompt, shape)

    def _renew(self, job: JobRow) -> None:
        """Extend the lease, just before the model is asked."""
        if self._closing.is_set() or not self._store.jobs.renew(job, self._lease_end()):
            raise _LeaseLostError
        self._asked = True

    def _lease_end(self) -> float:
        return time.time() + _LEASE_MARGIN * self.model.timeout + _POLL_SECONDS

    def _pause(self, error: SatchelError) -> float:
        longest = _LONGEST_PAUSE if isinstance(error, ModelError) and error.status else _BUSY_SECONDS
        backoff = min(longest, 2.0 ** min(self._failures - 1, 12))
        return max(backoff, min(error.retry_after or 0, _LONGEST_RETRY_AFTER))


def _explained(error: Exception) -> SatchelError:
    if isinstance(error, SatchelError):
        return error
    return _UnexpectedError(f"It failed with {type(error).__name__}. Check the service's log.")


def _is_the_jobs_fault(error: SatchelError) -> bool:
    """Whether the same request may fail for ever, and be paid for each time."""
    return isinstance(error, UnusableError | SlowModelError | _UnexpectedError) or error.status in (500, 504)


def _rest_of(job: JobRow, memories: Sequence[Memory], left: Sequence[Memory]) -> JobRow | None:
    """The job for what follows the first stretch of `memories`. Of those, `left` are in later stretches."""
    if job.kind != "marks":
        return None
    if left:  # Messages may share a time, and the job must still move on.
        return replace(job, since=max(left[0].said_at, job.since + _MICROSECOND))
    return _after(job, memories) if len(memories) == MAX_BATCH else None


def _after(job: JobRow, done: Sequence[Memory]) -> JobRow:
    return replace(job, since=done[-1].said_at + _MICROSECOND)
