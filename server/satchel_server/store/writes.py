"""What storing, changing and forgetting mean, on any database."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import TypeVar

from satchel import dismissals
from satchel.models import Changes, Memory, Model, Receipt
from satchel.wire import ForgetRequest, Forgotten, Receipts, StoreRequest
from satchel_server.errors import no_such_memory
from satchel_server.store.transaction import Transaction

Reply = TypeVar("Reply", bound=Model)

# Mirrored and imported memories are never merged: their senders keep track of them by id.
_DELIBERATE = ("tool", "cli", "api")


class _Updated(Model):
    """What is recorded of an update's reply. The rest holds text, and so is rebuilt for a replay."""

    said_at: datetime | None = None


def store(
    transaction: Transaction,
    request: StoreRequest,
    digest: bytes | None,
    on_stored: Callable[[Memory], None] = lambda memory: None,
) -> Receipts:
    def write() -> Receipts:
        receipts = [store_one(transaction, memory, request.replace) for memory in request.memories]
        for memory, receipt in zip(request.memories, receipts, strict=True):
            if receipt.outcome == "stored":
                on_stored(memory)
        return Receipts(receipts=receipts)

    overwrites_in = [memory.space for memory in request.memories if request.replace or memory.label]
    return _once(transaction, digest, Receipts, write, overwrites_in)


def update(
    transaction: Transaction,
    memory_id: str,
    spaces: list[str],
    changes: Changes,
    digest: bytes | None,
    edited_at: datetime | None = None,
) -> Memory:
    current = transaction.get(memory_id, spaces)
    if current is None:
        raise no_such_memory()
    changed = with_changes(current, changes)
    if changed.text != current.text:
        if edited_at is None and transaction.has_later_than(current):  # Or the old words there would count as newer.
            edited_at = datetime.now(UTC)
        changed = _as_edited(changed, edited_at)

    def write() -> _Updated:
        _overwrite(transaction, current, changed)
        return _Updated(said_at=changed.said_at)

    said_at = _once(transaction, digest, _Updated, write, [current.space]).said_at
    return changed.model_copy(update={"said_at": said_at or changed.said_at})


def with_changes(memory: Memory, changes: Changes) -> Memory:
    return memory.model_copy(update=changes.model_dump(exclude_none=True))


def forget(transaction: Transaction, request: ForgetRequest, digest: bytes | None) -> Forgotten:
    def write() -> Forgotten:
        existed = _erase(
            transaction, {*request.ids, *_citing(transaction, request.ids, request.spaces)}, request.spaces
        )
        return Forgotten(ids=[memory_id for memory_id in dict.fromkeys(request.ids) if memory_id in existed])

    return _once(transaction, digest, Forgotten, write, request.spaces)


def store_one(transaction: Transaction, memory: Memory, replace: bool = False) -> Receipt:
    merged_into = transaction.merged_into(memory.space, memory.id)
    existing = transaction.get(memory.id, [memory.space])
    stored_as = existing.id if existing else merged_into
    if transaction.any_forgotten(memory.space, [memory.id, stored_as or memory.id, *memory.origin.sources]):
        return Receipt(id=memory.id, outcome="forgotten")
    if stored_as and not replace:
        return Receipt(id=memory.id, outcome="unchanged", stored_as=stored_as)

    receipt = _replace(transaction, existing, memory) if existing else _add(transaction, memory)
    for older_id in memory.supersedes:
        if older_id != receipt.stored_as and (older := transaction.get(older_id, [memory.space])):
            _overwrite(transaction, older, older.model_copy(update={"status": "superseded"}))
    return receipt


def _as_edited(memory: Memory, edited_at: datetime | None) -> Memory:
    """What was dismissed in the old text says nothing of the new. A dated edit makes a saved memory that recent."""
    fields: dict[str, object] = {"tags": dismissals.other_tags(memory.tags)}
    if edited_at and memory.type != "episode":  # A message keeps its place in its chat.
        fields["said_at"] = max(memory.said_at, edited_at.astimezone(memory.said_at.tzinfo))
    return memory.model_copy(update=fields)


def _citing(transaction: Transaction, ids: list[str], spaces: list[str]) -> set[str]:
    """The other memories that rest on these, at any remove."""
    reached = newly_reached = set(ids)
    while newly_reached:
        newly_reached = set(transaction.citing(sorted(newly_reached), spaces)) - reached
        reached = reached | newly_reached
    return reached - set(ids)


def _erase(transaction: Transaction, ids: set[str], spaces: list[str]) -> set[str]:
    """A derived fact goes as if it had never been derived: the latest version that it superseded stands again."""
    doomed = (transaction.get(memory_id, spaces) for memory_id in ids)
    standing = [m for m in doomed if m and m.origin.kind == "derived" and m.status == "active" and m.supersedes]
    existed = transaction.erase(sorted(ids), spaces)
    for memory in standing:
        versions = (transaction.get(version, [memory.space]) for version in memory.supersedes)
        if latest := next((version for version in versions if version and version.status == "superseded"), None):
            transaction.overwrite(latest.model_copy(update={"status": "active"}))
    return existed


def _add(transaction: Transaction, memory: Memory) -> Receipt:
    if memory.label and (holder := transaction.labelled(memory.space, memory.label)):
        transaction.record_merge(memory.space, memory.id, holder.id)
        return _overwrite(transaction, holder, memory)
    if twin := _twin(transaction, memory):
        transaction.record_merge(memory.space, memory.id, twin.id)
        if memory.said_at > twin.said_at:  # Said again, it is newer than whatever contradicted it meanwhile.
            transaction.overwrite(twin.model_copy(update={"said_at": memory.said_at}))
        return Receipt(id=memory.id, outcome="unchanged", stored_as=twin.id)
    transaction.insert(memory)
    return Receipt(id=memory.id, outcome="stored", stored_as=memory.id)


def _replace(transaction: Transaction, existing: Memory, memory: Memory) -> Receipt:
    # A label names one memory. When it moves, the one that had it stays as history.
    if memory.label and (holder := transaction.labelled(memory.space, memory.label)) and holder.id != memory.id:
        transaction.overwrite(holder.model_copy(update={"label": None, "status": "superseded"}))
    return _overwrite(transaction, existing, memory)


def _overwrite(transaction: Transaction, current: Memory, memory: Memory) -> Receipt:
    in_place = memory.model_copy(update={"id": current.id})
    if in_place == current:
        return Receipt(id=memory.id, outcome="unchanged", stored_as=current.id)
    transaction.overwrite(in_place)
    # What was made from a message must not keep words that were edited out of it.
    was_edited = current.origin.kind == "turn" and in_place.text != current.text
    if was_edited and (outdated := _citing(transaction, [current.id], [current.space])):
        _erase(transaction, outdated, [current.space])
    return Receipt(id=memory.id, outcome="stored", stored_as=current.id)


def _twin(transaction: Transaction, memory: Memory) -> Memory | None:
    """The memory that this one merely repeats."""
    if memory.label or memory.type == "episode" or memory.status != "active" or memory.origin.kind not in _DELIBERATE:
        return None
    for other in transaction.with_text(memory.space, memory.text):
        alike = (other.type, other.pinned, set(other.tags)) == (memory.type, memory.pinned, set(memory.tags))
        if alike and other.origin.kind in _DELIBERATE:
            return other
    return None


def _once(
    transaction: Transaction, digest: bytes | None, kind: type[Reply], write: Callable[[], Reply], spaces: list[str]
) -> Reply:
    """Run `write`, unless the request with this digest has run already. The record commits with the write.

    `spaces` are those from which it may erase text.
    """
    if digest is None:
        return write()
    if (recorded := transaction.reply_to(digest)) is not None:
        transaction.resume_erasure(spaces)
        return kind.model_validate_json(recorded)
    reply = write()
    transaction.record_reply(digest, reply.model_dump_json())
    return reply
