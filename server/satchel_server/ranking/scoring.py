"""Scores the candidates of a query, from 0 to 1.

A score answers two questions. Does the query bear on memory at all? That rests on what kind of message it is, and
on the strongest `support` of any passage. And how does this passage compare with the best one? That is its `merit`, a
weighted sum of its features.
"""

import math
import re
from itertools import compress

import numpy as np

from satchel.models import Query
from satchel_server.index.base import Flags, Floats
from satchel_server.index.passages import Trait
from satchel_server.ranking import weights
from satchel_server.ranking.evidence import Evidence, due_within
from satchel_server.ranking.features import features
from satchel_server.store.highlight_set import SURE

_LEAST_CHANCE = 0.002
_SURELY_GENERAL = 0.95
_CHANCE_LIKENESS = 0.3
_MAY_BE_PERSONAL = 0.2
_NUMBERED_WORD = re.compile(r"[a-z]+[-_]?\d\d?")
_UNMISTAKABLE_CHARS = 7  # Short words meet by chance.
_MANY_PASSAGES = 20
_MOST_VERSIONS = 2
_HOUR_MICROS = 3600 * 10**6


def merit(evidence: Evidence) -> Floats:
    """The log odds that each passage is what was asked for, up to a constant."""
    found = features(evidence)
    advice = evidence.question.advice
    mixed = np.array(list(weights.FITTED.values())) @ (1 - advice, advice)
    merits: Floats = mixed @ np.array([found[name] for name in weights.FITTED]) + adjustment(evidence)
    return merits


def adjustment(evidence: Evidence) -> Floats:
    """The part of merit that is not fitted."""
    pool, identifiers = evidence.pool, evidence.question.identifiers
    found: Floats = 1e-7 * (pool.said_at - pool.said_at.max()) / _HOUR_MICROS  # Of equals, the newer.
    found += weights.SAVED * evidence.has(Trait.SAVED)
    found += weights.ONLY_ASKS * evidence.has(Trait.ONLY_ASKS) * evidence.meaning
    found += weights.INACTIVE * ~pool.active
    found += weights.ON_PROJECT * evidence.on_project
    if identifiers.any():
        found += weights.HOLDS_IDENTIFIER * pool.holds[:, identifiers].mean(axis=1)
    return found


def lift_later_versions(evidence: Evidence, merits: Floats) -> Floats:
    """Put what seems to update the best passage just ahead of it, the latest first.

    That is a later statement much like it, which either answers to all the same words or says that something changed.
    """
    pool, question, best = evidence.pool, evidence.question, np.argmax(merits)
    if question.periods:
        return merits
    rows = np.flatnonzero(
        (pool.said_at > pool.said_at[best])
        & pool.active
        & (evidence.on_project | ~evidence.on_project[best])
        & (pool.traits & ~pool.traits[best] & (Trait.ASSISTANT | Trait.ESSAY | Trait.ONLY_ASKS) == 0)
    )
    lacks = pool.holds[best] & ~pool.holds[rows]
    restates = ~lacks.any(axis=1) & (merits[rows] >= merits[best] - weights.VERSION_MERIT)
    restates &= pool.said_at[rows] > pool.said_at[best] + _HOUR_MICROS
    changes = evidence.has(Trait.CHANGE)[rows] & ~lacks[:, question.identifiers | question.names].any(axis=1)
    # The less a passage is like the question, the more it must be like the best answer.
    shortfall = np.maximum(0, evidence.meaning[best] - evidence.meaning[rows] - weights.VERSION_MEANING)
    alike = np.where(
        evidence.embedded[rows] & evidence.embedded[best],
        pool.vectors[rows] @ pool.vectors[best] >= weights.VERSION_COSINE + shortfall,
        (pool.holds[best] & ~lacks).any(axis=1) & (shortfall == 0),
    )
    rows = rows[(restates | changes) & alike]
    rows = rows[np.argsort(-merits[rows])[:_MOST_VERSIONS]]
    lifted = merits.copy()
    lifted[rows[np.argsort(pool.said_at[rows])]] = merits[best] + 0.1 * np.arange(1, len(rows) + 1)
    return lifted


def support(evidence: Evidence, *, with_cues: bool = True) -> Floats:
    """How surely each passage is about the question, on the scale of a cosine."""
    pool, question = evidence.pool, evidence.question
    if question.periods and not question.subject.any():  # "What did we talk about last week?"
        return 1.0 * (evidence.within | (evidence.coverage > 0.99))
    likeness = evidence.likeness if with_cues else evidence.said_likeness
    found: Floats = likeness + weights.SUPPORT_COVERAGE * evidence.coverage
    found += weights.SUPPORT_NAME * pool.holds[:, question.names].any(axis=1)
    identifiers = np.flatnonzero(question.identifiers)
    distinctive = [column for column in identifiers if not _NUMBERED_WORD.fullmatch(question.terms[column])]
    exact = pool.holds[:, distinctive].any(axis=1)
    if any(len(term) >= _UNMISTAKABLE_CHARS for term in compress(question.terms, question.subject)):
        exact |= evidence.coverage > 0.99
    return np.where(exact, 1, found)


def gate_features(evidence: Evidence, supports: Floats) -> dict[str, float]:
    """What speaks for the query bearing on memory at all. `weights.GATE` says how much each sign counts."""
    pool, question = evidence.pool, evidence.question
    # A long answer touches on many things, so it counts for less.
    supports = supports + weights.SUPPORT_ESSAY * (evidence.has(Trait.ESSAY) & (not question.asks_assistant))
    personal = min(max(question.personal, _LEAST_CHANCE), 1 - _LEAST_CHANCE)
    # Few memories make few chance likenesses, so there a weaker one counts.
    sparseness = max(0, math.log10(weights.FULL_STORE / pool.total))
    own = ~evidence.has(Trait.ASSISTANT)
    return {
        "bias": 1,
        "depends on who asks": math.log(personal / (1 - personal)),
        "asks for advice": question.advice,
        "asks about the user": question.intent["about"],
        "depends on who asks, with few memories": question.personal * sparseness,
        "best support": min(1, supports.max()),
        "best likeness of a highlight": max(0, (evidence.said_likeness * evidence.lasting).max() - _CHANCE_LIKENESS),
        "the user's passages on the subject": math.log1p(
            np.count_nonzero(own & (evidence.meaning >= weights.ON_SUBJECT))
        ),
        "best relevance of a highlight, for advice": (evidence.said_relevance * evidence.lasting).max()
        * question.advice,
        "names what is never named": float((pool.frequencies[question.names] == 0).any()),
    }


def confidence(evidence: Evidence, supports: Floats) -> float:
    """The chance that the query bears on memory at all."""
    if _is_unmistakable(evidence):
        return 1
    odds = sum(weights.GATE[name] * value for name, value in gate_features(evidence, supports).items())
    if evidence.is_readable and not evidence.question.english:
        odds += weights.GATE_ABOUT_NOT_IN_ENGLISH * evidence.question.intent["about"]
    odds += _odds_from_cues(evidence)
    return 1 / (1 + math.exp(-weights.GATE_SHARPNESS * (odds - weights.GATE_EVEN)))


def _odds_from_cues(evidence: Evidence) -> float:
    """Whether a language model foresaw the query. A cue on the same subject is not enough: it must be much the same."""
    cue, question = evidence.best_cue, evidence.question
    if cue is None:
        return 0
    beyond_chance = max(cue - weights.CUE_CHANCE, -weights.MOST_CUE_SHORTFALL)
    # A good cue speaks for a query that may be personal, and the lack of one against a query that may be general.
    leaning = question.personal if beyond_chance > 0 else question.intent["general"]
    return weights.CUE * beyond_chance * leaning + weights.FORESEEN * max(0, cue - weights.FORESEEN_FROM)


def _is_unmistakable(evidence: Evidence) -> bool:
    """Whether memory holds a hostname, path or ticket number that the query names, or the one rare word that it is."""
    pool, question = evidence.pool, evidence.question
    for column in np.flatnonzero(question.identifiers):
        holders = pool.holds[:, column] & ~evidence.has(Trait.ESSAY)
        # "Step-2" and "python3" turn up anywhere, so such a one must have been named in a lasting sentence.
        if _NUMBERED_WORD.fullmatch(question.terms[column]):
            holders &= (evidence.lasting >= SURE) & (question.personal >= _MAY_BE_PERSONAL)
        if holders.any():
            return True
    only_unusual = question.subject.any() and question.unusual[question.subject].all()
    return bool(only_unusual and question.intent["general"] < _SURELY_GENERAL and evidence.coverage.max() > 0.99)


def score(evidence: Evidence, merits: Floats, query: Query) -> Floats:
    """Each passage's score, which is 0 if it is not to be shown."""
    supports = support(evidence)
    eligible = _worth_recalling(evidence, supports) if query.purpose == "recall" else _worth_listing(evidence, supports)
    if not eligible.any():
        return np.zeros(len(merits))
    if evidence.best_cue is not None:  # The gate weighs cues apart.
        supports = support(evidence, with_cues=False)
    behind = np.minimum(0, merits - merits[eligible].max())
    scores: Floats = eligible * confidence(evidence, supports * eligible) * np.exp(behind / weights.SCORE_SPREAD)
    default_floor = weights.FLOOR if query.purpose == "recall" else 0
    if default_floor and evidence.question.intent["task"] >= weights.SURELY_A_TASK:
        default_floor = max(default_floor, weights.TASK_FLOOR * scores.max())
    return scores * (scores >= (default_floor if query.min_score is None else query.min_score))


def _worth_listing(evidence: Evidence, supports: Floats) -> Flags:
    """What matches by itself: a word, or else its meaning."""
    word_weights = evidence.question.weights
    has_word = evidence.pool.holds @ word_weights >= min(0.5, word_weights.sum() or 1)
    of_the_whole = supports - evidence.likeness + evidence.meaning  # One short sentence is easily alike by chance.
    listed: Flags = has_word | (of_the_whole >= weights.SUPPORT_TO_LIST)
    return listed


def _worth_recalling(evidence: Evidence, supports: Floats) -> Flags:
    """What has some support of its own, and what goes on from a passage that has much."""
    question = evidence.question
    if not (question.subject.any() or question.periods or question.intent["about"] > 0.5):  # "Thanks, see you!"
        return np.zeros(len(supports), dtype=bool)
    goes_on = evidence.has(Trait.CONTINUES) | evidence.has(Trait.ASKS)[evidence.before]
    carried = goes_on & (supports[evidence.before] >= weights.SUPPORT_TO_LIST)
    # Any two questions about oneself are somewhat alike, so an earlier one must be on the very subject.
    among_many = evidence.pool.total >= _MANY_PASSAGES
    least = weights.SUPPORT_TO_RECALL - weights.SUPPORT_SPARED * question.intent["about"] * among_many
    if not evidence.is_readable:
        least = weights.SUPPORT_TO_LIST
    needed = np.where(evidence.has(Trait.ONLY_ASKS), weights.SUPPORT_TO_REPEAT, least)
    # What bears on a task, or answers a question about the user, need not resemble it.
    bears = (evidence.lasting > 0) & (evidence.relevance * question.advice >= weights.RELEVANCE_TO_RECALL)
    if supports.max() < least and evidence.is_readable:
        answers = evidence.relevance * question.intent["about"] >= weights.RELEVANCE_TO_ANSWER
        bears |= (evidence.lasting >= SURE) & answers
    due = evidence.best(due_within(evidence.bearing.highlights, question)) > 0
    at_hand = evidence.on_project & (evidence.coverage > 0)
    said_then = evidence.within & ~evidence.has(Trait.ONLY_ASKS)
    wanted: Flags = (supports >= needed) | carried | bears | due | at_hand | said_then
    return wanted & ~evidence.has(Trait.FILLER) & ~evidence.denials
