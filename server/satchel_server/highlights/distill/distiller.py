"""Works through the jobs, off the path of any request. No transaction is open while the model is asked."""

import logging
import threading
import time
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from satchel.errors import SatchelError
from satchel.models import Memory
from satchel_server.errors import ModelError, Refusal, UnusableError
from satchel_server.highlights.distill import facts, material, reflection, summaries
from satchel_server.highlights.distill.llm import LanguageModel, Shape, seconds
from satchel_server.ranking.engine import SearchEngine
from satchel_server.store.base import Store
from satchel_server.store.jobs import Job
from satchel_server.store.transaction import Transaction

logger = logging.getLogger(__name__)

_POLL_SECONDS = 1
_LONGEST_PAUSE = 60
_ATTEMPTS = 3
_LEASE_MARGIN = 2  # Times the model's timeout: a question may be put twice, with options and without.
_MOST_REFLECTING = 2  # Each holds one of the threads that also answer searches.
_MOST_REFLECTED_SPACES = 10


class _LeaseLostError(Exception):
    """The job was renewed by a later turn, or has gone to another replica."""


class Distiller:
    def __init__(self, store: Store, search: SearchEngine, settings: Mapping[str, str]) -> None:
        self.model = LanguageModel(settings)
        self._quiet_seconds = seconds(settings, "SATCHEL_LLM_QUIET_SECONDS", 600)
        self._store = store
        self._search = search
        self._job: Job | None = None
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
        origin, now = memory.origin, time.time()
        if origin.turn and origin.role == "user":
            transaction.add_job(Job(account, memory.space, "facts", origin.turn, memory.said_at), now)
        if origin.session:
            job = Job(account, memory.space, "summary", origin.session, memory.said_at)
            transaction.add_job(job, now + self._quiet_seconds)

    def wake(self) -> None:
        self._work.set()

    def owed(self, account: int) -> int:
        return self._store.jobs.owed(account, self.model.identity)

    def problem(self, account: int) -> str | None:
        failure = self._failure
        if isinstance(failure, UnusableError):
            return f"Distilling is failing; turns are kept. {failure}" if self._failures >= _ATTEMPTS else None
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
                unexpected = SatchelError(f"It failed with {type(error).__name__}. Check the service's log.")
                self._failure = error if isinstance(error, SatchelError) else unexpected
                self._failures += 1
                # An unexpected error is logged without its message, which could quote a memory.
                frames = "" if self._failure is error else "\n" + "".join(traceback.format_tb(error.__traceback__))
                logger.warning("Distilling failed. %s%s", self._failure, frames)
                if not isinstance(error, UnusableError):
                    self._closing.wait(self._pause())

    def _do_next(self) -> bool:
        job = self._store.jobs.claim(self.model.identity, self._last_account, time.time(), self._lease_end())
        if job is None:
            return False
        self._job, self._last_account, self._asked = job, job.account, False
        try:
            self._do(job)
        except _LeaseLostError:
            pass
        except UnusableError:
            job = replace(job, attempts=job.attempts + 1)
            self._store.jobs.release(job, time.time(), self.model.identity if job.attempts >= _ATTEMPTS else None)
            raise
        except Exception:
            self._store.jobs.release(job, time.time())  # To the back of the line, in case the fault is its own.
            raise
        finally:
            self._job = None
        return True

    def _do(self, job: Job) -> None:
        ask = partial(self._ask, job)
        if job.kind == "facts":
            sources = facts.said_in(self._store.turn(job.account, job.space, job.subject))
            findings = facts.find(ask, partial(self._search.search, job.account), sources)
        else:
            sources = summaries.next_stretch(self._store, job)
            findings = summaries.summarise(ask, sources)
        with self._store.transaction(job.account) as transaction:
            if not transaction.finish_job(job):
                raise _LeaseLostError
            if any(transaction.get(source.id, [job.space]) != source for source in sources):
                transaction.add_job(job, time.time())  # One was changed or forgotten while the model read it.
                return
            for finding in findings:
                facts.keep(transaction, finding)
            if job.kind == "summary" and sources:
                transaction.add_job(replace(job, since=sources[-1].said_at + timedelta(microseconds=1)), time.time())
        self._search.wake()
        if self._asked:
            self._failure, self._failures = None, 0

    def _ask(self, job: Job, instructions: str, prompt: str, shape: type[Shape]) -> Shape:
        if self._closing.is_set() or not self._store.jobs.renew(job, self._lease_end()):
            raise _LeaseLostError
        self._asked = True
        return self.model.ask(instructions, prompt, shape)

    def _lease_end(self) -> float:
        return time.time() + _LEASE_MARGIN * self.model.timeout + _POLL_SECONDS

    def _pause(self) -> float:
        return float(min(_LONGEST_PAUSE, 2 ** min(self._failures - 1, 10)))
