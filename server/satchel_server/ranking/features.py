"""What the ranker knows about each candidate. `weights.FITTED` says how much each feature counts."""

import numpy as np

from satchel_server.embedding.embedder import Calibration
from satchel_server.index.base import Flags, Floats, Integers, Pool, rarity
from satchel_server.index.passages import LEAD_SHIFT, Trait, checksum
from satchel_server.ranking.question import Question

_WEEK_SECONDS = 7 * 24 * 3600
_TYPICAL_CHARS = 200
_FEW_WORDS = 0.6


class Evidence:
    """How each passage of a pool answers to a question, by its words, its meaning and its date."""

    def __init__(self, pool: Pool, question: Question, vector: Floats | None, calibration: Calibration) -> None:
        self.pool = pool
        self.question = question
        self.before, self.after = _neighbours(pool)
        self.within, self.soon_after = _timing(pool, question)

        worth = question.weights * rarity(np.maximum(pool.frequencies, 1), pool.total)
        self.shares = _shares(worth)
        self.coverage: Floats = pool.holds @ _shares(worth * (question.subject if question.subject.any() else 1))

        # Words stand in for meaning while a passage has no vector, and in a language that the model cannot read.
        self.meaning: Floats = 0.1 + 0.6 * self.coverage
        self.embedded: Flags = np.vecdot(pool.vectors, pool.vectors) > 0
        if not calibration.multilingual:
            self.embedded &= ~self.has(Trait.NOT_LATIN)
        if vector is not None:
            cosines = calibration.standardise(pool.vectors @ vector, english=question.english)
            self.meaning = np.where(self.embedded, cosines, self.meaning)

    def has(self, trait: Trait) -> Flags:
        found: Flags = self.pool.traits & trait.value != 0
        return found


def features(evidence: Evidence) -> dict[str, Floats | Flags]:
    pool, question, has = evidence.pool, evidence.question, evidence.has
    before, after, meaning, shares = evidence.before, evidence.after, evidence.meaning, evidence.shares

    words = pool.holds @ shares / (0.75 + 0.25 * pool.chars / _TYPICAL_CHARS)
    words /= max(words.max(), _FEW_WORDS)
    near_best = np.maximum(0, 1 - (meaning.max() - meaning) / 0.25)
    answers = has(Trait.ASKS)[before] & (before != np.arange(len(before)))
    pair = pool.holds | pool.holds[before]
    window = pair | pool.holds[before[before]] | pool.holds[after] | pool.holds[after[after]]
    threads = np.unique(pool.threads, return_inverse=True)[1]
    leads = np.array([checksum(term) for term in question.terms], dtype=np.int64)
    essay = has(Trait.ESSAY)
    return {
        "meaning": meaning,
        "meaning of the one before": meaning[before],
        "meaning of the second before": meaning[before[before]],
        "meaning of the one after": meaning[after],
        "meaning joined to the one before": _joined(evidence),
        "best meaning in the thread": _best_of(threads, meaning),
        "words": words,
        "words of the one after": words[after],
        "words joined to the one before": pair @ shares,
        "words within two places": window @ shares,
        "best words in the thread": _best_of(threads, words),
        "opens with a word asked for": ((pool.traits >> LEAD_SHIFT)[:, None] == leads).any(axis=1),
        "answers a question with the meaning": answers * near_best[before],
        "answers a question with the words": answers * words[before],
        "said in the period named": evidence.within,
        "said soon after the period": evidence.soon_after,
        "tells a time, asked when": has(Trait.TELLS_TIME) & question.asks_when,
        "tells a time, near the period": has(Trait.TELLS_TIME) * (evidence.within + evidence.soon_after),
        "names something, asked which": has(Trait.NAMES) & question.asks_which,
        "counts something, asked how many": has(Trait.COUNTS) & question.asks_amount,
        "in the first person": has(Trait.FIRST_PERSON),
        "a short, impersonal reply": has(Trait.ASSISTANT) & ~has(Trait.FIRST_PERSON) & ~essay,
        "a habit, taste or rule": has(Trait.STANDING) & ~essay,
        "ends with a question": has(Trait.ENDS_ASKING),
        "opens its thread": pool.previous[before] == 0,
        "continues its memory": has(Trait.CONTINUES),
        "in a long answer": essay,
        "in a long answer, asked for": essay & question.asks_assistant,
    }


def _shares(worth: Floats) -> Floats:
    shares: Floats = worth / (worth.sum() or 1)
    return shares


def _neighbours(pool: Pool) -> tuple[Integers, Integers]:
    """The rows before and after each row. A passage stands in for a neighbour that it lacks."""
    rows = np.arange(len(pool.numbers))
    order = np.argsort(pool.numbers)
    found = order[np.minimum(np.searchsorted(pool.numbers, pool.previous, sorter=order), len(rows) - 1)]
    linked = pool.numbers[found] == pool.previous
    after = rows.copy()
    after[found[linked]] = rows[linked]
    return np.where(linked, found, rows), after


def _timing(pool: Pool, question: Question) -> tuple[Flags, Floats]:
    """People tell of things on the day, or in the days that follow."""
    within, soon_after = np.zeros(len(pool.said_at), dtype=bool), np.zeros(len(pool.said_at))
    for period in question.periods:
        seconds = pool.said_at / 1e6
        late = seconds - period.end.timestamp()
        within |= (seconds >= period.start.timestamp()) & (late < 0)
        soon_after = np.maximum(soon_after, (late >= 0) * np.exp(-np.abs(late) / _WEEK_SECONDS))
    return within, soon_after * ~within


def _joined(evidence: Evidence) -> Floats:
    """The cosine with the sum of a passage's vector and the one before: high when each holds a half of the answer."""
    vectors, before = evidence.pool.vectors, evidence.before
    alike = np.where(evidence.embedded & evidence.embedded[before], np.vecdot(vectors, vectors[before]), 1)
    joined: Floats = (evidence.meaning + evidence.meaning[before]) / np.sqrt(2 + 2 * np.maximum(alike, 0))
    return joined


def _best_of(groups: Integers, values: Floats) -> Floats:
    best = np.zeros(len(values))
    np.maximum.at(best, groups, values)
    return best[groups]
