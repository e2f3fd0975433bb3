"""Keeps a copy of Hermes's built-in memory.

The hook says who wrote an entry. Background review, `/memory approve` and hand edits fire no hook, so the files are
also compared with the entries on record.
"""

import time
from collections.abc import Sequence
from pathlib import Path

from satchel import Capability, Memory, Origin
from satchel.models import MAX_TEXT, new_id
from satchel.text import split
from satchel_hermes.engine.holding import Author
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.writer import Writer
from satchel_hermes.home import builtin, transcripts
from satchel_hermes.home.config import digest
from satchel_hermes.home.files import stamp
from satchel_hermes.screen.private import PrivateWords
from satchel_hermes.screen.screening import screened
from satchel_hermes.spaces import VisibleSpaces
from satchel_hermes.state.mirrored import Entry
from satchel_hermes.state.pause import Pause
from satchel_hermes.state.transaction import State, Transaction

_SETTLE_SECONDS = 0.3  # A file this fresh may be half-written, or about to be explained by a hook.
_HOOK_DELAY_SECONDS = 60


class Mirror:
    def __init__(self, config: LiveConfig, state: State, writer: Writer, pause: Pause) -> None:
        self._config = config
        self._state = state
        self._writer = writer
        self._pause = pause

    def follow_hook(
        self, target: str, old_text: str, new_text: str, visible: VisibleSpaces, session: str, *, off_record: bool
    ) -> None:
        """Mirror that the agent removed the entry that held `old_text`, added `new_text`, or both."""
        if not self._config().settings.mirror or target not in builtin.TARGETS:
            return
        self._follow_move()
        standing = {digest(text) for text in builtin.read_entries(self._config().home, target) or []}
        fragment = screened(old_text.strip(), self._config())
        new_text = new_text.strip()
        space = None if off_record or self._pause.is_on() else visible.saves_to
        with self._state.transaction() as tx:
            for entry in tx.mirrored.of(target):
                if fragment and fragment in (entry.text or "") and entry.digest not in standing:
                    # The built-in files are everyone's, but nobody deletes another person's copy through them.
                    self._remove(tx, entry, keep_copy=not (visible.is_owner or entry.space in visible.edits))
            if new_text:
                entry = self._entry(target, new_text, space, author_known=True, in_file=digest(new_text) in standing)
                self._add_hooked(tx, entry, session, visible.tags)

    def reconcile(self) -> bool:
        """Mirror what changed without a hook. False if a file is too fresh to trust yet."""
        config = self._config()
        if not config.settings.mirror:
            return True
        self._follow_move()
        settled = True
        for target in builtin.TARGETS:
            path = builtin.path_of(config.home, target)
            seen = stamp(path)
            if seen is None or list(seen) == self._last_reconciled(target):
                continue
            modified = seen[2] / 1e9
            texts = builtin.read_entries(config.home, target)
            if abs(time.time() - modified) < _SETTLE_SECONDS or stamp(path) != seen:
                settled = False
            elif texts is not None:
                self._reconcile(target, texts, seen, paused=self._pause.hides_change_at(modified))
        return settled

    def catch_up(self) -> None:
        """`reconcile`, waiting for a fresh file to settle."""
        if not self.reconcile():
            time.sleep(_SETTLE_SECONDS)
            self.reconcile()

    def file_with_original(self, memory_id: str) -> Path | None:
        """The file of Hermes's that still holds the entry which this memory was copied from."""
        home = self._config.home
        with self._state.read_only() as tx:
            entries = [entry for target in builtin.TARGETS for entry in tx.mirrored.of(target)]
            copied = [e for e in entries if memory_id in (e.memory_id, tx.outbox.stored_as(e.memory_id, e.space))]
        for entry in copied:
            if entry.digest in map(digest, builtin.read_entries(home, entry.target) or []):
                return builtin.path_of(home, entry.target)
        return None

    def _reconcile(self, target: str, texts: list[str], seen: object, *, paused: bool) -> None:
        settings = self._config().settings
        # The owner's own space even when `write_scope` is wider: nobody chose to share what nobody was seen writing.
        space = None if paused else settings.space
        with self._state.transaction() as tx:
            shared_home = tx.callers.any_but(self._config().is_owner)
            entries = tx.mirrored.of(target)
            standing = {digest(text): text for text in texts}
            missing = [entry for entry in entries if entry.in_file and entry.digest not in standing]
            if cut_short := _is_cut_short(texts, missing):
                standing = {digest(text): text for text in texts[:-1]}
            for entry in entries:
                if entry in missing and not cut_short:
                    self._remove(tx, entry)
                else:
                    tx.mirrored.put(entry._replace(in_file=entry.digest in standing))
            known = {entry.digest for entry in entries}
            new = [text for key, text in standing.items() if key not in known]
            # A background review reads the whole chat, with what was said off the record.
            latest = transcripts.latest(self._config.home) if new else []
            private = PrivateWords(message.text for message in latest)
            for text in new:
                is_echo = private.are_echoed_in(text, one_is_enough=False)
                entry = self._entry(target, text, None if is_echo else space, author_known=False, in_file=True)
                self._add(tx, entry, "unknown" if shared_home else "agent")
            tx.marks.set(f"mirrored {target}", seen)

    def _follow_move(self) -> None:
        """Copy every entry again if the home has a new account or a new space, which starts without them."""
        space = self._config().settings.space
        with self._state.read_only() as tx:
            account = tx.routes.account()
            if tx.marks.get("mirrored to") == [account, space]:
                return
        with self._state.transaction() as tx:
            old_account, old_space = tx.marks.get("mirrored to") or (None, space)
            if old_account not in (None, account) or old_space != space:
                for target in builtin.TARGETS:
                    for entry in tx.mirrored.of(target):
                        first, slash, rest = entry.space.partition("/")
                        self._copy_again(tx, entry, space + slash + rest if first == old_space else entry.space)
            tx.marks.set("mirrored to", [account, space])

    def _last_reconciled(self, target: str) -> object:
        """The stamp that the file had when it was last compared."""
        with self._state.read_only() as tx:
            return tx.marks.get(f"mirrored {target}")

    def _copy_again(self, tx: Transaction, entry: Entry, space: str) -> None:
        was_held = any(write.state == "held" for write in tx.outbox.about(entry.memory_id))
        tx.outbox.withdraw(entry.memory_id, entry.space)
        tx.mirrored.drop(entry)
        self._add(tx, entry._replace(memory_id=new_id(), space=space), "unknown" if was_held else "person")

    def _entry(self, target: str, text: str, space: str | None, *, author_known: bool, in_file: bool) -> Entry:
        kept = next(iter(split(screened(text, self._config()), MAX_TEXT)), None) if space else None
        return Entry(new_id(), target, digest(text), kept, space or "", author_known, in_file, time.time())

    def _add_hooked(self, tx: Transaction, new: Entry, session: str, tags: Sequence[str]) -> None:
        for twin in tx.mirrored.of(new.target):
            if twin.digest != new.digest:
                continue
            if not twin.author_known and time.time() - twin.added_at < _HOOK_DELAY_SECONDS:
                self._remove(tx, twin, archive=False)  # Another process saw the file before the hook fired.
            elif twin.space == new.space and twin.text:
                return
        self._add(tx, new, "agent", session, tags)

    def _add(
        self,
        tx: Transaction,
        entry: Entry,
        author: Author,
        session: str | None = None,
        tags: Sequence[str] = (),
    ) -> None:
        tx.mirrored.put(entry)
        if entry.text:
            memory = Memory(
                said_at=self._config().now(),
                id=entry.memory_id,
                text=entry.text,
                type="profile" if entry.target == "user" else "fact",
                space=entry.space,
                tags=list(tags),
                origin=Origin(kind="mirror", session=session or None),
                label=self._label(entry.target, entry.text),
            )
            self._writer.stage(tx, [memory], author)

    def _label(self, target: str, text: str) -> str:
        """With a label, a lost record doubles nothing. Homes that share a space each have copies of their own."""
        guest = self._config().settings.install.guest
        return f"mirror:{target}:{digest(text, guest) if guest else digest(text)}"

    def _remove(self, tx: Transaction, entry: Entry, *, keep_copy: bool = False, archive: bool = True) -> None:
        tx.mirrored.drop(entry)
        if entry.text and not keep_copy:
            config = self._config()
            archive = archive and config.settings.mirror_remove == "archive" and config.can(Capability.ARCHIVE)
            self._writer.retract(tx, entry.memory_id, entry.space, entry.text, archive=archive)


def _is_cut_short(texts: Sequence[str], missing: Sequence[Entry]) -> bool:
    """Whether several entries went at once because the file is empty, or stops in the middle of one of them."""
    return len(missing) > 1 and (not texts or any((entry.text or "").startswith(texts[-1]) for entry in missing))
