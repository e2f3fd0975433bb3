"""A Satchel export, or some of its files."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from satchel_cli.transfer import documents, manifest, marked
from satchel_cli.transfer.items import Entry, Item, Marked, Notice, Skip, Source
from satchel_cli.transfer.manifest import Hashes
from satchel_cli.transfer.reading import UnreadableError, decode, name_in, read_bytes, walk
from satchel_hermes.home.config import Config


def source(config: Config, path: Path) -> Source:
    owner_space = config.settings.space
    if path.is_file():
        return Source(f"the exported file {path}", _entries(path.parent, [path], None, owner_space))
    hashes = manifest.read(path)
    title = f"the Satchel export {path}{', which has no manifest' if hashes is None else ''}"
    return Source(title, _entries(path, walk(path), hashes, owner_space))


def _entries(root: Path, files: Iterable[Path | Skip], hashes: Hashes | None, owner_space: str) -> Iterator[Entry]:
    # Highlights come last, so that their messages are there.
    for path in sorted(files, key=lambda path: isinstance(path, Path) and path.parent.name == marked.FOLDER):
        if isinstance(path, Skip):
            yield path
        elif (name := name_in(root, path)) != manifest.NAME:
            try:
                yield from _file(path, name, hashes, owner_space)
            except UnreadableError as error:
                yield Skip(name, str(error))
    for name in hashes or ():
        if not (root / name).exists():
            yield Skip(name, "it is in the manifest, but missing; deleting a file forgets nothing")


def _file(path: Path, name: str, hashes: Hashes | None, owner_space: str) -> Iterator[Entry]:
    if path.suffix.lower() != ".md":
        raise UnreadableError("it is not Markdown")
    content = read_bytes(path)
    text = decode(content)
    readings = marked.parse(text, owner_space)
    held = documents.parse(text, owner_space) if readings is None else []
    if hashes is not None and not manifest.matches(content, hashes.get(name)):
        yield Notice(name, "differs from the manifest" if name in hashes else "is not in the manifest")
    for some in readings or ():
        yield Marked(some, name)
    for number, (memory, base) in enumerate(held, 1):
        yield Item(memory, f"{name}, message {number}" if documents.is_message(memory) else name, base)
