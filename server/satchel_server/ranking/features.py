"""What the ranker knows about each candidate. `weights` says how much each feature counts."""

import numpy as np

from satchel_server.index.base import Flags, Floats, Integers
from satchel_server.index.passages import LEAD_SHIFT, Trait, checksum
from satchel_server.ranking.evidence import Evidence, due_within

_TYPICAL_CHARS = 200
_FEW_WORDS = 0.6
_NEAR_SUBJECT = 0.45
_BEST_FEW = 4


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
    named: Floats = pool.holds[:, question.unusual].sum(axis=1, dtype=float).clip(max=1)
    highlights = evidence.bearing.highlights
    standing = has(Trait.STANDING) & ~essay
    length = np.log(pool.chars / _TYPICAL_CHARS)
    nearby = [before, after, before[before], after[after], before[before[before]], after[after[after]]]
    # Where the user has said much on the very subject, plain likeness counts for more than what might bear on it.
    much_said = np.log1p(np.count_nonzero(~has(Trait.ASSISTANT) & (meaning >= _NEAR_SUBJECT)))
    return {
        "meaning": meaning,
        "meaning of the one before": meaning[before],
        "meaning of the second before": meaning[before[before]],
        "meaning of the one after": meaning[after],
        "meaning joined to the one before": _joined(evidence),
        "best meaning within three places": meaning[nearby].max(axis=0),
        "meaning of the one before, by the same speaker": (has(Trait.ASSISTANT) == has(Trait.ASSISTANT)[before])
        * meaning[before],
        "nearly the best meaning": np.maximum(0, meaning - meaning.max() + 0.15),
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
        "in the first person, with the meaning": has(Trait.FIRST_PERSON) * meaning,
        "a short, impersonal reply": has(Trait.ASSISTANT) & ~has(Trait.FIRST_PERSON) & ~essay,
        "a habit, taste or rule": standing,
        "a habit, with the meaning": standing * meaning,
        "a habit, with the words": standing * words,
        "a habit, where much was said": standing * much_said,
        "meaning, where much was said": meaning * much_said,
        "words, where much was said": words * much_said,
        "relevance, where much was said": evidence.relevance * much_said,
        "ends with a question": has(Trait.ENDS_ASKING),
        "opens its thread": pool.previous[before] == 0,
        "continues its memory": has(Trait.CONTINUES),
        "in a long answer": essay,
        "in a long answer, asked for": essay & question.asks_assistant,
        "by the assistant": has(Trait.ASSISTANT),
        "length": length,
        "length, with the meaning": length * meaning,
        "length, with the words": length * words,
        "like the best few": _like_the_best(evidence, words),
        "bridged meaning": evidence.bridged,
        "sounds lasting": _sounds_lasting(evidence),
        "lasting": evidence.lasting,
        "has a highlight": evidence.lasting > 0,
        "meaning of its best sentence": evidence.likeness,
        "relevance of its best highlight": evidence.relevance,
        "best relevance in the thread": _best_of(threads, evidence.relevance),
        "lasting, with the words": evidence.lasting * words,
        "lasting, after the meaning": evidence.lasting * np.maximum(meaning[before], meaning[before[before]]),
        "lasting, in a thread with a name asked for": evidence.lasting * _best_of(threads, named),
        "holds a name asked for": named,
        "a rule": evidence.marked("rule"),
        "a todo or an event": evidence.marked("todo", "event"),
        "amends something": evidence.marked("changes", "corrects", "closes"),
        "replaced since": evidence.best(highlights.replaced_by >= 0),
        "due in the period named": evidence.best(due_within(highlights, question)),
    }


def _joined(evidence: Evidence) -> Floats:
    """The cosine with the sum of a passage's vector and the one before: high when each holds a half of the answer."""
    vectors, before = evidence.pool.vectors, evidence.before
    alike = np.where(evidence.embedded & evidence.embedded[before], np.vecdot(vectors, vectors[before]), 1)
    joined: Floats = (evidence.meaning + evidence.meaning[before]) / np.sqrt(2 + 2 * np.maximum(alike, 0))
    return joined


def _like_the_best(evidence: Evidence, words: Floats) -> Floats:
    """The cosine with the mean of the likeliest passages, which say in other words what the query is about."""
    vectors = evidence.pool.vectors
    best = np.argsort(evidence.meaning + 0.2 * words)[-_BEST_FEW:]
    return np.where(evidence.embedded, vectors @ vectors[best].mean(axis=0), evidence.meaning)


def _sounds_lasting(evidence: Evidence) -> Floats:
    """Unlike a highlight, this is known of the assistant's passages too."""
    direction, vectors = evidence.bearing.classifiers.lasting_direction, evidence.pool.vectors
    if len(direction) != vectors.shape[1]:
        return np.zeros(len(vectors))
    odds: Floats = vectors @ direction * evidence.embedded
    return odds


def _best_of(groups: Integers, values: Floats) -> Floats:
    best = np.zeros(len(values))
    np.maximum.at(best, groups, values)
    return best[groups]
