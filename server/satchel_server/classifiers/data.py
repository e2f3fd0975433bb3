"""Reads the example sentences. `examples/README.md` describes the files and the labels."""

import hashlib
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).with_name("examples")

_HEADER = re.compile(r"\[([a-z ]+)\]")


@dataclass(frozen=True)
class Example:
    text: str
    labels: str
    language: str

    @property
    def held_out(self) -> bool:
        """Whether it is among the tenth that no classifier is fitted on, so that each can be checked."""
        return zlib.crc32(self.text.encode()) % 10 == 0


def labelled(classifier: str) -> list[Example]:
    found = []
    for path in sorted((FOLDER / classifier).glob("*.txt")):
        labels = ""
        for line in _lines(path):
            if header := _HEADER.fullmatch(line):
                labels = header[1]
            else:
                found.append(Example(line, labels, path.stem))
    if classifier == "replies":  # Nothing that a user says is a denial, and that shows how varied other text is.
        found += [Example(each.text, "answer", each.language) for each in labelled("sentences")[::5]]
    return found


def pairs() -> list[tuple[str, list[str]]]:
    """Statements, each with later messages on which it bears."""
    rows = (line.split(" | ") for path in sorted((FOLDER / "pairs").glob("*.txt")) for line in _lines(path))
    return [(statement, messages) for statement, *messages in rows]


def version() -> str:
    lines = (line for path in sorted(FOLDER.glob("*/*.txt")) for line in _lines(path))
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]


def _lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
