"""What really happened lately, kept where `status` in another process can read it."""

import sqlite3
import time
from typing import Any, Literal, NamedTuple

from satchel_hermes.state.marks import Marks

Activity = Literal["write", "recall", "internal"]
RecallOutcome = Literal["hit", "miss", "timeout", "error", "skipped"]

_RECALLS_KEPT = 200


class Failure(NamedTuple):
    at: float
    activity: Activity
    message: str


class Health:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._marks = Marks(connection)

    def wrote(self) -> None:
        self._marks.set("write succeeded", time.time())

    def recalled(self, outcome: RecallOutcome, seconds: float) -> None:
        now = time.time()
        self._connection.execute("INSERT INTO recalls (at, outcome, seconds) VALUES (?, ?, ?)", (now, outcome, seconds))
        self._connection.execute("DELETE FROM recalls WHERE seq <= last_insert_rowid() - ?", (_RECALLS_KEPT,))
        if outcome in ("hit", "miss"):
            self._marks.set("recall succeeded", now)

    def failed(self, activity: Activity, message: str) -> None:
        self._marks.set(f"{activity} failed", [time.time(), message])

    def last_success(self, activity: Activity) -> float | None:
        at: float | None = self._marks.get(f"{activity} succeeded")
        return at

    def last_failure(self, activity: Activity) -> Failure | None:
        found = self._marks.get(f"{activity} failed")
        return Failure(found[0], activity, found[1]) if found else None

    def standing_failure(self, activity: Activity) -> Failure | None:
        """The last failure, unless a success has followed it."""
        failure = self.last_failure(activity)
        return failure if failure and failure.at > (self.last_success(activity) or 0) else None

    def recall_figures(self) -> dict[str, Any]:
        rows = self._connection.execute("SELECT outcome, seconds FROM recalls").fetchall()
        outcomes = [outcome for outcome, _ in rows]
        answered = sorted(seconds * 1000 for outcome, seconds in rows if outcome in ("hit", "miss"))
        return {
            "count": len(rows),
            "hit_rate": round(outcomes.count("hit") / len(answered), 2) if answered else None,
            "p50_ms": round(answered[len(answered) // 2], 1) if answered else None,
            "p95_ms": round(answered[int(len(answered) * 0.95)], 1) if answered else None,
            "timeouts": outcomes.count("timeout"),
            "errors": outcomes.count("error"),
            "skipped": outcomes.count("skipped"),
        }
