"""Changes to files that happen together or not at all."""

import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from satchel_hermes.errors import SetupError
from satchel_hermes.home.files import write_atomically
from satchel_hermes.terminal.output import tell


@dataclass(frozen=True)
class Edit:
    """The new content of a file, or None to delete it. Without `mode` it keeps the one that it has."""

    path: Path
    content: bytes | None = field(repr=False)
    mode: int | None = None

    def is_needed(self) -> bool:
        if self.content is None or not self.path.is_file():
            return self.content is not None or self.path.is_symlink() or self.path.exists()
        # Windows has no such modes; there the user's profile folder is what keeps others out.
        exposed = self.mode is not None and sys.platform != "win32" and _mode(self.path) != self.mode
        try:
            return exposed or self.path.read_bytes() != self.content
        except OSError:
            return True


@dataclass(frozen=True)
class Change:
    """What the user is told about `path`, and the edits behind it. With no edits it is already as it should be."""

    path: Path
    summary: str
    edits: tuple[Edit, ...]

    @classmethod
    def of(cls, edit: Edit, summary: str) -> "Change":
        return cls(edit.path, summary, (edit,) if edit.is_needed() else ())

    def describe(self, base: Path) -> str:
        return f"  {self.path.relative_to(base).as_posix():<16} {self.summary if self.edits else 'unchanged'}"


@contextmanager
def applied(changes: Iterable[Change]) -> Iterator[ExitStack]:
    """Make the changes, and take them back if that or the block fails. The block may add its own steps to undo."""
    undo = ExitStack()
    try:
        for edit in (edit for change in changes for edit in change.edits):
            try:
                _apply(edit, undo)
            except OSError as error:
                raise SetupError(
                    f"Cannot change {edit.path}: {error.strerror}. Check its permissions and the free space."
                ) from error
        yield undo
    except BaseException:
        undo.close()
        tell("That did not finish, so every change was taken back.")
        raise


def _apply(edit: Edit, undo: ExitStack) -> None:
    """Make one edit. Its undoing is noted first, so that an interrupt cannot fall between the two."""
    path, mode = edit.path, 0o600
    for folder in reversed([folder for folder in path.parents if not folder.exists()]):
        undo.callback(remove_if_empty, folder)
        folder.mkdir(mode=0o700 if edit.mode == 0o600 else 0o777)
    if edit.content is None and path.is_symlink():
        undo.callback(_restore_link, path, path.readlink())
    elif path.exists():
        mode = _mode(path)
        undo.callback(_restore, Edit(path, path.read_bytes(), mode))
    else:
        undo.callback(path.resolve().unlink, missing_ok=True)
    if edit.content is None:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, edit.content, edit.mode or mode)


def _restore(earlier: Edit) -> None:
    assert earlier.content is not None and earlier.mode is not None
    if earlier.is_needed():
        write_atomically(earlier.path, earlier.content, earlier.mode)


def _restore_link(path: Path, target: Path) -> None:
    if not path.is_symlink():
        path.symlink_to(target)


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _mode(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)
