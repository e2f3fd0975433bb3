"""Conversations with labelled evidence, and the test of whether a block shows that evidence.

A file is named SET-NUMBER.json and holds:

    {"sessions": [{"at": "2023-05-08T13:56:00", "turns": [["user's message", "assistant's message"], ...]}, ...],
     "questions": [{"text": "...", "kind": "...", "evidence": ["words of a message", ...], "stale": [...]}, ...],
     "unrelated": ["a prompt that needs no memory", ...]}

`stale` lists statements that were later corrected. It and `unrelated` may be left out.
"""

import json
import re
import statistics
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

Shingles = set[tuple[str, ...]]

CHARS_PER_TOKEN = 4
UNRELATED = Path(__file__).with_name("unrelated.txt")

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # In Chinese and Japanese, each character counts as a word.
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")


@dataclass(frozen=True)
class Session:
    at: datetime
    turns: list[tuple[str, str]]


@dataclass(frozen=True)
class Question:
    text: str
    kind: str
    evidence: list[str]
    stale: list[str]

    def shown(self, block: str) -> float:
        seen = shingles(block)
        return statistics.mean(is_shown(evidence, seen) for evidence in self.evidence)

    def misled(self, block: str) -> bool:
        """Whether the block shows a stale statement, and not all of the evidence."""
        return self.shown(block) < 1 and any(is_shown(statement, shingles(block)) for statement in self.stale)


@dataclass(frozen=True)
class Conversation:
    name: str
    sessions: list[Session]
    questions: list[Question]
    unrelated: list[str]

    @property
    def data_set(self) -> str:
        return self.name.rpartition("-")[0]

    @property
    def today(self) -> datetime:
        """When the questions are asked."""
        return self.sessions[-1].at + timedelta(days=1)

    def told(self) -> Shingles:
        return set().union(*(shingles(text) for session in self.sessions for turn in session.turns for text in turn))


def load(places: list[Path], unrelated: Path = UNRELATED) -> list[Conversation]:
    """The conversations in these files and folders. Those that bring no unrelated prompts get the ones given."""
    prompts = [line for line in unrelated.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    found = []
    for place in places:
        paths = sorted(place.glob("*-*.json")) if place.is_dir() else [place]
        if not paths or not paths[0].is_file():
            raise SystemExit(f"There are no conversations at {place}. Give SET-NUMBER.json files, or a folder of them.")
        found += [_read(path, prompts) for path in paths]
    return found


def shingles(text: str) -> Shingles:
    words = _WORD.findall(text.lower())
    return {tuple(words[i : i + 4]) for i in range(max(1, len(words) - 3))}


def is_shown(evidence: str, block: Shingles) -> bool:
    """Four fifths of a short message, or some forty words of a long one."""
    wanted = shingles(evidence)
    if len(words := next(iter(wanted))) < 4:
        return any(run[i : i + len(words)] == words for run in block for i in range(4))
    return len(wanted & block) >= min(0.8 * len(wanted), 40)


def is_noise(block: str, told: Shingles, brief: str) -> bool:
    """Whether the block has text from the conversation beyond what every chat is given."""
    return len(shingles(block) & told - shingles(brief)) >= 4


def _read(path: Path, unrelated: list[str]) -> Conversation:
    data = json.loads(path.read_bytes())
    sessions = [Session(datetime.fromisoformat(s["at"]).replace(tzinfo=UTC), s["turns"]) for s in data["sessions"]]
    questions = [Question(q["text"], q["kind"], q["evidence"], q.get("stale", [])) for q in data["questions"]]
    return Conversation(path.stem, sessions, questions, data.get("unrelated", unrelated))
