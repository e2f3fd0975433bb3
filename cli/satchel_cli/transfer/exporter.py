"""Writes a profile's memories to a folder, and touches nothing there that Satchel could not write again."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path

from satchel import Capability, Memory, SatchelError, UnsupportedError
from satchel.distilling import Reading
from satchel_cli.transfer import documents, manifest, marked
from satchel_cli.transfer.items import revision_of
from satchel_cli.transfer.manifest import Hashes
from satchel_cli.transfer.reading import UnreadableError, decode, is_link, read_bytes
from satchel_cli.transfer.report import Progress, memories
from satchel_cli.transfer.stored import everything_in, scratch_database
from satchel_hermes.home.config import Config
from satchel_hermes.home.files import put_in_place, write_atomically
from satchel_hermes.memory import Deadline, Delivery, LiveConfig, Mirror, SpaceAccess, Transfer
from satchel_hermes.screen.screening import screened_memory
from satchel_hermes.service.connection import Connection
from satchel_hermes.spaces import belongs_to_profile
from satchel_hermes.terminal.output import counted, say, tell

_FILE_BYTES = 4 * 1024 * 1024  # A longer conversation goes on in a second file.


class Exporter:
    def __init__(
        self,
        config: LiveConfig,
        connection: Connection,
        mirror: Mirror,
        delivery: Delivery,
        transfer: Transfer,
        access: SpaceAccess,
    ) -> None:
        self._config = config
        self._connection = connection
        self._mirror = mirror
        self._delivery = delivery
        self._transfer = transfer
        self._access = access

    def export(self, folder: Path, *, overwrite: bool) -> None:
        config = self._config()
        if not config.can(Capability.LIST):
            raise UnsupportedError(f"{config.service_title} cannot list its memories, so they cannot be exported.")
        if folder.exists() and not folder.is_dir():
            raise SatchelError(f"{folder} is a file. Name a folder.")
        before = manifest.read(folder) or {}
        with closing(scratch_database()) as scratch:
            try:
                snapshot = _Snapshot(self._everything(), config.settings.space, scratch)
                for space in snapshot.spaces():
                    snapshot.add_readings(space, marked.fetch(self._connection, space))
            except SatchelError as error:
                raise SatchelError(f"{self._connection.explain(error)} Nothing was exported.") from error
            after = {name: manifest.sha256(content) for name, content in snapshot.files()}
            target = _Folder(config, self._transfer, folder, before, snapshot)
            target.check(after, overwrite=overwrite)
            target.write(after)
        say(f"Exported {memories(snapshot.size)} to {folder}, in {counted(len(after), 'file')}.")
        backlog = self._delivery.backlog()
        if backlog.pending:
            tell(f"Not in it: {counted(backlog.pending, 'write')} still queued. `satchel sync` says why.")
        if waiting := backlog.held + backlog.refused:
            tell(f"Not in it: {counted(waiting, 'write')} waiting in `satchel review`.")

    def _everything(self) -> Iterator[Memory]:
        """Every memory of this profile, once what is queued has been delivered."""
        self._connection.account()
        self._mirror.catch_up()
        with suppress(SatchelError):  # A service that takes no writes can still be left. What stays queued is counted.
            self._delivery.deliver_all()
        # Some services cannot name their spaces, and an import may have filled one whose person was never seen here.
        named = {*self._access.all_spaces(Deadline(60)), *self._transfer.spaces()}
        for space in sorted(named):
            if belongs_to_profile(space, self._config()):
                yield from everything_in(self._connection, space)


class _Snapshot:
    """Everything is fetched before anything is written, so a service that fails half-way leaves the folder whole."""

    def __init__(self, everything: Iterator[Memory], owner_space: str, scratch: sqlite3.Connection) -> None:
        self._scratch = scratch
        self._owner_space = owner_space
        scratch.execute("CREATE TABLE memories (stem, space, id, json, UNIQUE (space, id))")
        scratch.execute("CREATE INDEX by_stem ON memories (stem)")
        scratch.execute("CREATE TABLE readings (stem, space, json)")
        progress = Progress("Fetched")
        for memory in everything:
            row = (documents.stem_of(memory, owner_space), memory.space, memory.id, memory.model_dump_json().encode())
            added = scratch.execute("INSERT OR IGNORE INTO memories VALUES (?, ?, ?, ?)", row).rowcount
            progress.advance(added)
        self.size = progress.count

    def spaces(self) -> list[str]:
        return [space for (space,) in self._scratch.execute("SELECT DISTINCT space FROM memories")]

    def add_readings(self, space: str, readings: Iterator[Reading]) -> None:
        """Each goes with the conversation that it was made from."""
        sql = "INSERT INTO readings SELECT stem, space, ? FROM memories WHERE space = ? AND id = ?"
        for reading in readings:
            self._scratch.execute(sql, (reading.model_dump_json(), space, next(iter(reading.read))))

    def files(self) -> Iterator[tuple[str, bytes]]:
        for (stem,) in self._scratch.execute("SELECT DISTINCT stem FROM memories ORDER BY stem"):
            for number, part in enumerate(self._parts(stem), 1):
                name = f"{stem}-{number}.md" if number > 1 else f"{stem}.md"
                yield name, documents.render(part, self._owner_space).encode("utf-8")
        rows = self._scratch.execute("SELECT stem, space, json FROM readings ORDER BY stem")
        for (stem, space), group in groupby(rows, key=lambda row: row[:2]):
            readings = [Reading.model_validate_json(content) for *_, content in group]
            yield marked.name_beside(stem), marked.render(readings, space, self._owner_space).encode("utf-8")

    def revision(self, memory: Memory) -> str | None:
        query = "SELECT json FROM memories WHERE space = ? AND id = ?"
        found = self._scratch.execute(query, (memory.space, memory.id)).fetchone()
        return revision_of(Memory.model_validate_json(found[0])) if found else None

    def _parts(self, stem: str) -> Iterator[list[Memory]]:
        part: list[Memory] = []
        size = 0
        for (row,) in self._scratch.execute("SELECT json FROM memories WHERE stem = ? ORDER BY rowid", (stem,)):
            memory = Memory.model_validate_json(row)
            if part and (size > _FILE_BYTES or not documents.is_message(memory)):
                yield part
                part, size = [], 0
            part.append(memory)
            size += len(row)
        yield part


class _Folder:
    def __init__(self, config: Config, transfer: Transfer, path: Path, before: Hashes, snapshot: _Snapshot) -> None:
        self._config = config
        self._path = path
        self._before = before
        self._snapshot = snapshot
        self._transfer = transfer
        self._account = transfer.account()
        self._is_ours = transfer.wrote_export(_hash_of(before))
        self._current: set[str] = set()

    def check(self, after: Hashes, *, overwrite: bool) -> None:
        names = sorted(self._before | after)
        for inner in sorted({parent for name in names for parent in Path(name).parents[:-1]}):
            if is_link(self._path / inner):
                raise SatchelError(f"{self._path / inner} is a link, and an export stays in its folder. Remove it.")
        precious = [name for name in names if self._is_precious(name, after.get(name))]
        if precious and not overwrite:
            for name in precious:
                tell(f"{name} holds something that Satchel does not.")
            raise SatchelError(
                f"Nothing was exported: {counted(len(precious), 'file')} in {self._path} would be lost. "
                "Keep what is there with `satchel import` first, or discard it with --overwrite."
            )

    def write(self, after: Hashes) -> None:
        self._path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._write_manifest(after | self._before)  # If this is cut short, the next export knows every file as its own.
        for name, content in self._snapshot.files():
            if name not in self._current:
                self._put(name, content)
        for name in self._before.keys() - after.keys():
            (self._path / name).unlink(missing_ok=True)
            with suppress(OSError):  # Only empty folders go.
                for inner in Path(name).parents[:-1]:
                    (self._path / inner).rmdir()
        self._write_manifest(after)

    def _is_precious(self, name: str, wanted: str | None) -> bool:
        path = self._path / name
        if not (path.exists() or path.is_symlink()):
            return False
        try:
            content = read_bytes(path)
            if manifest.sha256(content) == wanted:
                self._current.add(name)
                return False
            if self._is_ours and manifest.matches(content, self._before.get(name)):
                return False
            if marked.parse(decode(content), self._config.settings.space) is not None:
                return wanted is None  # With highlights of its own for that chat, Satchel has no need of these.
            held = documents.parse(decode(content), self._config.settings.space)
        except UnreadableError:
            return True
        return not all(self._is_accounted_for(memory, base) for memory, base in held)

    def _is_accounted_for(self, memory: Memory, base: str | None) -> bool:
        revision = revision_of(memory)
        if (self._is_ours and revision == base) or revision == self._snapshot.revision(memory):
            return True
        imported = self._transfer.records_of(memory.id).get(memory.space)
        if imported is None or imported.fate == "forgotten":
            return imported is not None
        screened = revision_of(screened_memory(memory, self._config))
        return (imported.account, imported.revision) == (self._account, screened)

    def _write_manifest(self, files: Hashes) -> None:
        self._transfer.note_export(_hash_of(files))
        write_atomically(self._path / manifest.NAME, manifest.render(files))

    def _put(self, name: str, content: bytes) -> None:
        """Write one file, unflushed: thousands of flushes take minutes on some disks, and the service has it all."""
        for inner in reversed(Path(name).parents[:-1]):
            (self._path / inner).mkdir(mode=0o700, exist_ok=True)
        draft = self._path / ".satchel-draft"
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600, exist_ok=False)
        draft.write_bytes(content)
        put_in_place(draft, self._path / name)


def _hash_of(files: Hashes) -> str:
    """What the home knows an export by. The folder names no home, so the same memories give the same bytes."""
    return manifest.sha256(manifest.render(files))[:32]
