"""Conversations with labelled evidence, and the test of whether a block shows that evidence.

A file is named SET-NUMBER.json and holds:

    {"sessions": [{"at": "2023-05-08T13:56:00", "turns": [["user's message", "assistant's message"], ...]}, ...],
     "questions": [{"text": "...", "kind": "...", "evidence": ["a whole message", ...]}, ...]}
"""

import json
import re
import statistics
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

Shingles = set[tuple[str, ...]]

BUDGETS = (250, 500, 1000)
CHARS_PER_TOKEN = 4


@dataclass(frozen=True)
class Session:
    at: datetime
    turns: list[tuple[str, str]]


@dataclass(frozen=True)
class Question:
    text: str
    kind: str
    evidence: list[str]

    def shown(self, block: str) -> float:
        seen = shingles(block)
        return statistics.mean(is_shown(evidence, seen) for evidence in self.evidence)


@dataclass(frozen=True)
class Conversation:
    name: str
    sessions: list[Session]
    questions: list[Question]

    @property
    def data_set(self) -> str:
        return self.name.rpartition("-")[0]

    @property
    def today(self) -> datetime:
        """When the questions are asked."""
        return self.sessions[-1].at + timedelta(days=1)

    def told(self) -> Shingles:
        return set().union(*(shingles(text) for session in self.sessions for turn in session.turns for text in turn))


def load(folder: Path) -> list[Conversation]:
    paths = sorted(folder.glob("*-*.json")) if folder.is_dir() else [folder]
    if not paths or not paths[0].is_file():
        raise SystemExit(
            f"There are no conversations at {folder}. Give a folder of SET-NUMBER.json files, or one file."
        )
    return [_read(path) for path in paths]


def prompts(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]


def shingles(text: str) -> Shingles:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[i : i + 4]) for i in range(max(1, len(words) - 3))}


def is_shown(evidence: str, block: Shingles) -> bool:
    """Four fifths of a short message, or some forty words of a long one."""
    wanted = shingles(evidence)
    return len(wanted & block) >= min(0.8 * len(wanted), 40)


def is_noise(block: str, told: Shingles) -> bool:
    return len(shingles(block) & told) >= 4


def _read(path: Path) -> Conversation:
    data = json.loads(path.read_bytes())
    sessions = [Session(datetime.fromisoformat(s["at"]).replace(tzinfo=UTC), s["turns"]) for s in data["sessions"]]
    return Conversation(path.stem, sessions, [Question(q["text"], q["kind"], q["evidence"]) for q in data["questions"]])
