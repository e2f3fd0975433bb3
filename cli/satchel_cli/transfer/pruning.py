"""Finds the memories that an earlier import brought and the source no longer has, and removes them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from satchel import Memory
from satchel.models import MAX_BATCH
from satchel_cli.transfer.items import Coverage, revision_of
from satchel_cli.transfer.report import ImportReport
from satchel_cli.transfer.stored import client_of
from satchel_cli.transfer.verdicts import PRUNED, RETIRED
from satchel_hermes.memory import Delivery, Imported, LiveConfig, Transfer
from satchel_hermes.service.connection import Connection
from satchel_hermes.spaces import OWNER, visible_spaces

_PART = re.compile(r"#[0-9a-f]+$")


class Pruning:
    def __init__(
        self,
        config: LiveConfig,
        connection: Connection,
        delivery: Delivery,
        transfer: Transfer,
        path: Path,
        report: ImportReport,
    ) -> None:
        self._config = config
        self._connection = connection
        self._delivery = delivery
        self._transfer = transfer
        self._path = path
        self._report = report
        self._absent_means: dict[str, str] = {}
        self._named: set[str] = set()

    def note(self, coverage: Coverage) -> None:
        self._absent_means[coverage.label] = coverage.absent_means

    def run(self, was_read: Callable[[Memory], bool], *, prune: bool, overwrite: bool, dry_run: bool) -> None:
        """Only `prune` erases. Without it, an item that has left its page is archived, and a lost page is named."""
        report, transfer = self._report, self._transfer
        for memory, meaning, record in list(self._absent(was_read)):
            where = _PART.sub("", str(memory.label).split(":", 2)[-1])
            is_retired = record.revision == RETIRED
            if meaning == "gone" and not prune:
                report.gone += 1
                self._notice(where, "gone from the source")
            elif not (is_retired or overwrite or revision_of(memory) == record.revision):
                report.skip(where, "the source no longer has it, but it was changed in Satchel; see --overwrite")
            elif prune:
                report.removed += 1
                what = where if meaning == "gone" else f"{where}, its former text"
                self._notice(what, "would be removed" if dry_run else "removed")
                if not dry_run:
                    transfer.remove(memory, Imported("forgotten", revision=PRUNED))
            elif not is_retired:
                report.archived += 1
                if not dry_run:
                    transfer.retire(memory.id, memory.space, replace(record, revision=RETIRED))
        if not dry_run:
            self._delivery.deliver_all()

    def _notice(self, where: str, what: str) -> None:
        """Name a page once, however many memories it made."""
        if where not in self._named:
            self._named.add(where)
            self._report.notice(where, what)

    def _absent(self, was_read: Callable[[Memory], bool]) -> Iterator[tuple[Memory, str, Imported]]:
        if not self._absent_means:
            return
        config = self._config()
        spaces = list({str(visible_spaces(OWNER, config).saves_to), config.settings.space})
        stored = client_of(self._connection).list(
            spaces=spaces, types=["knowledge", "fact", "preference", "profile"], page_size=MAX_BATCH
        )
        for memory in stored:
            meaning = self._meaning(memory.label or "")
            if meaning == "unknown" or was_read(memory):
                continue
            record = self._transfer.records_of(memory.id).get(memory.space)
            if record is None or self._came_from_elsewhere(memory):
                continue
            if memory.status == "active" or record.revision == RETIRED:  # A wiki's archive is not read every time.
                yield memory, meaning, record

    def _meaning(self, label: str) -> str:
        # A label goes on from that of its source, folder or page at one of these marks.
        ends = [position + 1 for position, character in enumerate(label) if character in ":/#"]
        for beginning in (f"{label}#", *(label[:end] for end in reversed(ends))):
            if beginning in self._absent_means:
                return self._absent_means[beginning]
        return "unknown"

    def _came_from_elsewhere(self, memory: Memory) -> bool:
        """Two folders of one name share their labels. What came from the other has not gone from this one."""
        source = self._transfer.source_of(memory)
        if source is None or source.is_relative_to(self._path) or self._path.is_relative_to(source):
            return False
        return source.exists()  # If not, this may be that folder, moved.
