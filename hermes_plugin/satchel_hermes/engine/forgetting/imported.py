"""Recognises the memories that came from one imported file or folder."""

from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from satchel import Memory
from satchel_hermes.screen.defuse import storable
from satchel_hermes.state.sources import Source

_LABELS = ("notes", "wiki", "engram")  # How the label of an imported page begins.


class ImportedFrom:
    """Goes by this home's record of its imports. For a path that has none, it goes by the pages' labels."""

    def __init__(self, path: Path, sources: Sequence[Source]) -> None:
        self._path = Path(storable(str(path)))
        self._wanted: set[tuple[str, str]] = set()
        self._from_elsewhere: set[tuple[str, str]] = set()
        paths = {source.path for source in sources}
        within = {each for each in paths if Path(each).is_relative_to(self._path)}
        for source in sources:
            found = self._wanted if source.path in within else self._from_elsewhere
            found.update((source.space, name) for name in source.names)

    def admits(self, memory: Memory) -> bool:
        names = {(memory.space, name) for name in (memory.id, memory.label, memory.origin.turn) if name}
        if self._wanted:
            return not names.isdisjoint(self._wanted)
        return memory.origin.kind == "import" and names.isdisjoint(self._from_elsewhere) and self._has_label(memory)

    def _has_label(self, memory: Memory) -> bool:
        """A label is the kind of source, the name of its folder and the page's place in that."""
        kind, _, place = (memory.label or "").partition(":")
        name, folder = normalize("NFC", self._path.name), normalize("NFC", self._path.parent.name)
        is_in_the_folder = place.startswith(f"{name}:")
        is_the_file = place == f"{folder}:{name}" or place.startswith(f"{folder}:{name}#")
        return kind in _LABELS and (is_in_the_folder or is_the_file)
