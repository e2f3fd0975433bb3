"""Takes what a source yields through the screen and the outbox to the service, one batch at a time."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from satchel import Capability, InvalidRequestError, Memory, SatchelError, UnsupportedError
from satchel.models import MAX_BATCH, Changes
from satchel_cli.transfer import marked
from satchel_cli.transfer.items import Coverage, Entry, Item, Leftovers, Marked, Notice, Skip, Source, revision_of
from satchel_cli.transfer.pruning import Pruning
from satchel_cli.transfer.reading import UnreadableError
from satchel_cli.transfer.report import ImportReport, Outcome, Progress
from satchel_cli.transfer.stored import Revisions, scratch_database
from satchel_cli.transfer.verdicts import PRUNED, RETIRED, Known, verdict
from satchel_hermes.errors import UsageError
from satchel_hermes.home.config import digest
from satchel_hermes.memory import Delivery, Imported, Incoming, LiveConfig, Mirror, Transfer
from satchel_hermes.screen.screening import screened_memory
from satchel_hermes.service.connection import Connection
from satchel_hermes.terminal.output import tell

_BATCH_CHARS = 500_000
_SLOW_BATCH = 10  # Where each memory is a request of its own, which may take seconds.


@dataclass(frozen=True)
class _Change:
    item: Item
    memory: Memory  # As it is to be sent.
    outcome: Outcome
    revision: str
    known: Known


class Importer:
    def __init__(
        self,
        config: LiveConfig,
        connection: Connection,
        mirror: Mirror,
        delivery: Delivery,
        transfer: Transfer,
        path: Path,
        *,
        dry_run: bool,
        overwrite: bool,
        prune: bool,
    ) -> None:
        self._config = config()
        self._connection = connection
        self._mirror = mirror
        self._delivery = delivery
        self._transfer = transfer
        self._path = path
        self._dry_run = dry_run
        self._overwrite = overwrite
        self._prune = prune
        self._report = ImportReport()
        self._pruning = Pruning(config, connection, delivery, transfer, path, self._report)
        self._scratch = scratch_database()
        self._scratch.execute("CREATE TABLE seen (space, id, place, status, PRIMARY KEY (space, id)) WITHOUT ROWID")
        self._revisions = Revisions(self._config, connection, self._scratch)
        self._account: str | None = None
        self._batch: list[_Change] = []
        self._batch_chars = 0
        self._from_this_path: list[Memory] = []  # Those whose source has yet to be recorded.
        self._sent_forgotten = False

    def run(self, source: Source) -> int:
        if self._prune and not source.can_prune:
            raise UsageError("--prune is for notes, an Engram folder or a Hermes home. Leave it out.")
        if self._prune and not self._config.can(Capability.BATCH):
            raise UsageError(f"--prune cannot tell what {self._config.service_title} holds. Use `satchel forget`.")
        tell(f"Reading {source.title}.")
        report = self._report
        try:
            with closing(self._scratch):
                self._take_all(source)
        except KeyboardInterrupt:
            report.summarise_so_far()
            tell("Run the same command again to go on; nothing will be doubled.")
            raise
        except UsageError:
            raise
        except SatchelError as error:
            report.summarise_so_far()
            again = "Then run the same command again; nothing will be doubled."
            raise SatchelError(f"{self._connection.explain(error)} {again}") from error
        report.summarise("Would import" if self._dry_run else "Imported")
        if report.refused:
            raise SatchelError(f"The service refused {report.refused:,}. They are kept in `satchel review`.")
        return 0

    def _take_all(self, source: Source) -> None:
        if self._connection.account().read_only and not self._dry_run:
            raise SatchelError("The API key is read-only. Install one that can write.")
        self._account = self._transfer.account()
        if not self._dry_run:
            self._mirror.catch_up()
            self._delivery.deliver_all()  # What is compared must include what was already on its way.
        progress = self._report.progress = Progress("Read", source.share_read)
        try:
            for entry in source.entries:
                self._take(entry)
                progress.advance(isinstance(entry, Item))
        except UnreadableError:
            self._send()  # What came before the damage is sound.
            raise
        self._send()
        if self._config.can(Capability.BATCH):
            self._pruning.run(self._was_read, prune=self._prune, overwrite=self._overwrite, dry_run=self._dry_run)
        if self._sent_forgotten:
            self._transfer.scrub()

    def _take(self, entry: Entry) -> None:
        match entry:
            case Skip(where, why):
                self._report.skip(where, why)
            case Notice(where, what):
                self._report.notice(where, what)
            case Leftovers():
                self._retire(entry)
            case Coverage():
                self._pruning.note(entry)
            case Marked():
                self._restore(entry)
            case Item():
                entry = self._under_live_id(entry)
                try:
                    memory = screened_memory(entry.memory, self._config)
                except InvalidRequestError as error:
                    self._report.skip(entry.where, str(error))
                else:
                    self._weigh(entry, memory)

    def _restore(self, entry: Marked) -> None:
        if self._dry_run:
            return
        self._send()
        try:
            self._report.highlights += marked.send(self._config, self._connection, entry.readings)
        except UnsupportedError:
            self._report.skip(entry.where, "this service cannot keep what a language model marked")

    def _under_live_id(self, item: Item) -> Item:
        """The service takes no erased id again, so what comes back after it was pruned needs another."""
        if not item.memory.label:
            return item
        live_id = self._live_id(item.memory.id, item.memory.space)
        return replace(item, memory=item.memory.model_copy(update={"id": live_id}))

    def _live_id(self, memory_id: str, space: str) -> str:
        while (imported := self._imported(memory_id, space)) and imported.revision == PRUNED:
            memory_id = f"page-{digest(memory_id)}"
        return memory_id

    def _was_read(self, memory: Memory) -> bool:
        query = "SELECT 1 FROM seen WHERE space = ? AND id = ?"
        return self._scratch.execute(query, (memory.space, memory.id)).fetchone() is not None

    def _weigh(self, item: Item, memory: Memory) -> None:
        if why := self._obstacle(item):
            return self._report.skip(item.where, why)
        revision, known = revision_of(memory), self._known(item)
        outcome = verdict(item, revision, known, overwrite=self._overwrite)
        if isinstance(outcome, Skip):
            return self._report.skip(outcome.where, outcome.why)
        if _came_by_import(memory, outcome, known):
            self._from_this_path.append(memory)
        if len(self._from_this_path) >= MAX_BATCH:
            self._note_source()
        if outcome not in ("new", "updated"):
            self._report.outcomes[outcome] += 1
            return None
        if self._config.can(Capability.BATCH):
            return self._add(_Change(item, memory, outcome, revision, known))
        if outcome == "updated" and (memory.origin.kind == "turn" or not self._config.can(Capability.DELETE)):
            return self._report.skip(item.where, f"it has changed, but {self._config.service_title} cannot replace it")
        # Other services know none of an export's ids, and without a label can only be told which copy to drop.
        old = [self._transfer.stored_as(memory)] if known.stored and not memory.label else []
        return self._add(_Change(item, memory.model_copy(update={"supersedes": old}), outcome, revision, known))

    def _add(self, change: _Change) -> None:
        room = MAX_BATCH if self._config.can(Capability.BATCH) else _SLOW_BATCH
        if change.memory.origin.role == "assistant":
            room += 1  # Some services must see a reply with its message.
        if len(self._batch) >= room or self._batch_chars >= _BATCH_CHARS:
            self._send()
        self._batch.append(change)
        self._batch_chars += len(change.memory.text)

    def _obstacle(self, item: Item) -> str | None:
        memory, config = item.memory, self._config
        if memory.space != config.settings.space and not config.can(Capability.SPACES):
            return f"it is not in the owner's space, and {config.service_title} cannot keep spaces apart"
        if memory.status != "active" and not config.can(Capability.ARCHIVE):
            return f"it is {memory.status}, and {config.service_title} keeps only current memories"
        if _may_be_built_in(memory) and self._transfer.mirrors_twin_of(memory):
            return "this home mirrors the same entry from its own built-in memory"
        key = (memory.space, memory.id)
        if earlier := self._scratch.execute("SELECT place FROM seen WHERE space = ? AND id = ?", key).fetchone():
            return f"it has the same id as {earlier[0].decode()}"
        place = item.where.encode(errors="replace")
        self._scratch.execute("INSERT INTO seen VALUES (?, ?, ?, ?)", (*key, place, memory.status))
        return None

    def _known(self, item: Item) -> Known:
        memory_id, space = item.memory.id, item.memory.space
        imported = self._imported(memory_id, space)
        if imported is None and item.cut_from:
            page = self._imported(self._live_id(item.cut_from, space), space)
            imported = page if page and page.fate == "forgotten" else None
        writes = self._transfer.unsent(item.memory)
        waiting = next((write for write in writes if write.state != "queued"), None)
        if writes and not waiting:
            stored: str | None = revision_of(writes[-1].memory())
        elif self._config.can(Capability.BATCH):
            stored_as = self._transfer.stored_as(item.memory)
            stored = self._revisions.of(stored_as, space)
            if stored and imported and stored_as != memory_id:  # The service merged it with its twin.
                stored = imported.revision
        elif imported:  # Other services reshape what they are sent, so only the record can be compared.
            stored = imported.revision if imported.fate == "taken" and not waiting else imported.replaced
        else:
            stored = self._revisions.of(memory_id, space) if item.base else None
        return Known(stored, imported, waiting)

    def _imported(self, memory_id: str, space: str) -> Imported | None:
        imported = self._transfer.records_of(memory_id).get(space)
        return imported if imported and (imported.fate != "taken" or imported.account == self._account) else None

    def _send(self) -> None:
        """Queue the batch and deliver it. Waiting for each batch keeps the outbox small."""
        batch, self._batch, self._batch_chars = self._batch, [], 0
        self._note_source()
        if batch and not self._dry_run:
            self._transfer.queue([self._incoming(change) for change in batch])
            for change in batch:
                self._keep_statuses(change)
            self._delivery.deliver_all()
        for change in batch:
            self._count(change)

    def _note_source(self) -> None:
        memories, self._from_this_path = self._from_this_path, []
        if memories and not self._dry_run:
            self._transfer.note_source(memories, self._path)

    def _incoming(self, change: _Change) -> Incoming:
        known = change.known
        return Incoming(
            change.memory,
            record=Imported("taken", self._account, change.revision, known.stored),
            replaces_stored=change.outcome == "updated",
            outdated=known.waiting if known.imported else None,
        )

    def _keep_statuses(self, change: _Change) -> None:
        """Give superseded memories the status that the export has for them, which storing their successor reset."""
        space = change.memory.space
        for older in change.item.memory.supersedes if change.item.base == change.revision else []:
            seen = self._scratch.execute(
                "SELECT status FROM seen WHERE space = ? AND id = ?", (space, older)
            ).fetchone()
            here = (self._imported(older, space) or Imported("forgotten")).fate == "taken"
            if here and seen and seen[0] != "superseded" and self._config.can(Capability.ARCHIVE):
                self._transfer.change(older, space, Changes(status=seen[0]))

    def _count(self, change: _Change) -> None:
        """Count a change by what became of it: only the service knows what another machine has forgotten."""
        memory, outcome, report = change.memory, change.outcome, self._report
        if self._dry_run:
            outcome = "held" if self._transfer.would_hold(memory) else outcome
        elif left := self._transfer.unsent(memory):
            if left[-1].state != "held":
                report.refused += 1
                return report.skip(change.item.where, f"the service refused it: {left[-1].reason}")
            outcome = "held"
        elif (imported := self._imported(memory.id, memory.space)) and imported.fate == "forgotten":
            outcome, self._sent_forgotten = "forgotten", True
        elif self._config.can(Capability.BATCH) and self._transfer.stored_as(memory) != memory.id:
            outcome = "updated" if memory.label else "unchanged"
        if outcome in ("held", "updated"):
            report.notice(change.item.where, "held for review" if outcome == "held" else "updated")
        report.outcomes[outcome] += 1
        was_redacted = change.item.redacted or memory.text != change.item.memory.text
        if was_redacted and outcome != "forgotten":
            report.redacted += 1
        return None

    def _retire(self, leftovers: Leftovers) -> None:
        for first_id in leftovers.ids:
            memory_id = self._live_id(first_id, leftovers.space)
            imported = self._imported(memory_id, leftovers.space)
            if imported is None or self._dry_run:
                return
            if imported.fate == "taken" and imported.revision != RETIRED:
                self._transfer.retire(memory_id, leftovers.space, replace(imported, revision=RETIRED))
                self._delivery.deliver_all()


def _may_be_built_in(memory: Memory) -> bool:
    """Other providers copy Hermes's built-in memory too."""
    return memory.origin.kind == "mirror" or (memory.origin.kind == "import" and memory.type in ("fact", "profile"))


def _came_by_import(memory: Memory, outcome: Outcome, known: Known) -> bool:
    """False for a memory that was here before it was exported: forgetting that import must leave it."""
    if outcome == "new":
        return True
    if outcome == "forgotten" or known.imported is None:
        return False
    return memory.origin.kind == "import" or known.imported.replaced is None
