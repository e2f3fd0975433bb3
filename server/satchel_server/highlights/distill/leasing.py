"""Leases stretches of chats to whoever has a language model, and keeps what the replies mark."""

import time
from collections.abc import Mapping

from satchel.distilling import Answer, Answered, Claim, Claimed, Estimate, Job, Messages, Sentence
from satchel.models import Memory, new_id
from satchel_server.errors import Refusal
from satchel_server.highlights.distill import candidates, checks, facts, material
from satchel_server.highlights.distill.stretches import INSTRUCTIONS, Stretch, stretches
from satchel_server.store.base import Store
from satchel_server.store.readings import AccountReadings

_LEASE_SECONDS = 600
_BYTES_IN_A_TOKEN = 4
# Roughly what the open highlights add to a request, and what the reply spends for each sentence shown.
_OPEN_TOKENS = 400
_REPLY_TOKENS = 35


class Leasing:
    """A service that `has_model` of its own also stores each marked sentence as a derived fact."""

    def __init__(self, store: Store, *, has_model: bool) -> None:
        self._store = store
        self._has_model = has_model

    def claim(self, account: int, claim: Claim) -> Claimed:
        """Lease the first stretch of these messages that has not been read. A reader may take over its own lease."""
        with self._store.readings.of(account) as readings:
            unread = _unread(readings, claim)
            stretch = next(stretches(list(unread.values())), Stretch())
            later = {message.id for message in unread.values()} - {message.id for message in stretch.messages}
            ids = [memory_id for memory_id in claim.ids if memory_id not in later]
            if not stretch.sentences:
                return Claimed(ids=ids)
            messages = {number: message for number, message in unread.items() if message.id not in later}
            shown = candidates.open_highlights(readings, claim.reader, messages)
            drawn_on = readings.messages(claim.space, {each.source for each in shown})
        layout = checks.Layout(
            messages=[message.id for message in stretch.messages],
            sentences=stretch.sentences,
            open=[Sentence(source=each.source, start=each.start, chars=len(each.text)) for each in shown],
        )
        lease = self._lease(account, claim, layout, messages | drawn_on)
        if lease is None:
            return Claimed(ids=[], busy=True)
        return Claimed(ids=ids, job=Job(lease=lease, instructions=INSTRUCTIONS, prompt=stretch.prompt(shown)))

    def answer(self, account: int, answer: Answer) -> Answered:
        """Keep the marks of a reply. Forgetting, editing or archiving what the model was shown has ended the lease."""
        with self._store.readings.of(account) as readings:
            lease = readings.leased(answer.lease)
            if lease is None:
                return Answered(outcome="discarded")
            layout = checks.Layout.model_validate_json(lease.layout)
            ids = {*layout.messages, *(sentence.source for sentence in layout.open)}
            shown = {memory.id: memory for memory in readings.messages(lease.space, ids).values()}
        if shown.keys() != ids:
            return Answered(outcome="discarded")
        texts = {memory_id: memory.text for memory_id, memory in shown.items()}
        marks = checks.marks_in(answer.text, layout, texts)
        drawn_on = checks.drawn_on(marks or [], layout, texts)
        with self._store.transaction(account) as transaction:
            if transaction.readings.leased(answer.lease) is None:
                return Answered(outcome="discarded")
            transaction.readings.drop(lease.number)
            if marks is None:
                return Answered(outcome="unusable")
            transaction.add_reading(lease.space, lease.reader, marks, layout.messages, drawn_on)
            if self._has_model:
                facts.derive(transaction, marks, shown)
        return Answered(outcome="marked", marks=len(marks))

    def estimate(self, account: int, request: Messages) -> Estimate:
        with self._store.readings.of(account) as readings:
            unread = list(_unread(readings, request).values())
        needed = [stretch for stretch in stretches(unread) if stretch.sentences]
        return Estimate(
            unread=[message.id for message in unread] if needed else [],
            requests=len(needed),
            tokens=sum(map(_tokens, needed)),
            has_model=self._has_model,
        )

    def _lease(self, account: int, claim: Claim, layout: checks.Layout, shown: Mapping[int, Memory]) -> str | None:
        """None if another reader has the messages, or if one has changed since the request was written."""
        lease, now = new_id(), time.time()
        ids = {*layout.messages, *(sentence.source for sentence in layout.open)}
        with self._store.transaction(account) as transaction:
            readings = transaction.readings
            if len(shown) != len(ids) or readings.messages(claim.space, ids) != shown:
                return None
            if readings.already_read(claim.space, layout.messages):
                return None
            if not readings.free(claim.space, layout.messages, claim.reader, now):
                return None
            number = readings.lease(claim.space, claim.reader, lease, now + _LEASE_SECONDS, layout.model_dump_json())
            readings.cite(number, claim.space, layout.messages, ids)
        return lease


def _unread(readings: AccountReadings, request: Messages) -> dict[int, Memory]:
    """Those of the messages that no model has read, oldest first, by their numbers."""
    found = readings.messages(request.space, set(request.ids) - readings.already_read(request.space, request.ids))
    messages = [(number, memory) for number, memory in found.items() if material.is_message(memory)]
    if len({memory.origin.session for _, memory in messages}) > 1:
        raise Refusal(422, "Name the messages of one chat at a time.")
    return dict(sorted(messages, key=lambda each: (each[1].said_at, each[0])))


def _tokens(stretch: Stretch) -> int:
    sent = len(f"{INSTRUCTIONS}{stretch.prompt()}".encode()) // _BYTES_IN_A_TOKEN
    return sent + _OPEN_TOKENS + min(_REPLY_TOKENS * len(stretch.sentences), 1500)
