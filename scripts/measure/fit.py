"""Fit the ranker's weights and its gate to labelled conversations, and print them for ranking/weights.py.

The ranker is a softmax over each question's candidates, with the evidence as its target. The gate is a logistic
regression that tells the questions from the unrelated prompts.
"""

import argparse
import tempfile
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np

from measure import conversations
from satchel.models import Query, Turn
from satchel_server.embedding.choice import ModelChoice
from satchel_server.highlights.marking import Marking
from satchel_server.index.base import Floats
from satchel_server.index.loaded_model import identify
from satchel_server.ranking import scoring
from satchel_server.ranking.classifying import ClassifierSource
from satchel_server.ranking.evidence import Evidence
from satchel_server.ranking.features import features
from satchel_server.ranking.search import Search, Situation
from satchel_server.store import open_store
from support import life
from support.paraphrases import PAIRS

ACCOUNT = 1
PENALTY = 3e-3
GATE_PENALTY = 1e-4
# The sets of questions about the past count this much more, so that knowing the user costs them little.
EMPHASIS = {"beam": 2.5, "locomo": 2, "realtalk": 1.5}
UNRELATED_WEIGHT = 1.0  # How much the unrelated prompts of a data set count, against its questions.


@dataclass
class Example:
    """A question, or without a `target` an unrelated prompt."""

    data_set: str
    evidence: Evidence
    target: Floats | None  # The share of the labelled evidence that each candidate holds.

    def features(self) -> Floats:
        """A row for each candidate: its features as those of a question about the past, and then as for advice."""
        found, advice = np.array(list(features(self.evidence).values())).T, self.evidence.question.advice
        return np.hstack([found * (1 - advice), found * advice])


def small_stores():
    """What a new user has: one, five or fifty facts, asked about in other words. The labelled sets have none such."""
    for size in (1, 5, 50):
        for first in range(0, len(PAIRS), size):
            pairs = PAIRS[first : first + size]
            sessions = [conversations.Session(life.TODAY, [(fact, "")]) for fact, _ in pairs]
            questions = [conversations.Question(question, "paraphrase", [fact], []) for fact, question in pairs]
            unrelated = life.UNRELATED[first % 4 :: 4] if size == 1 else life.UNRELATED
            yield conversations.Conversation(f"small-{size}.{first}", sessions, questions, unrelated)


def tell(store, embedder, conversation):
    store.accounts.add_key("fit", b"")
    with store.transaction(ACCOUNT) as transaction:
        for number, session in enumerate(conversation.sessions):
            for place, (user, assistant) in enumerate(session.turns):
                said_at = session.at + timedelta(milliseconds=place)
                for memory in Turn(user=user, assistant=assistant, session=str(number), said_at=said_at).memories():
                    transaction.insert(memory)
    store.index.adopt(identify(embedder))
    while texts := store.index.unembedded(500):
        store.index.save_vectors(list(texts), embedder.embed_passages(list(texts.values())))
    marking = Marking(store, ClassifierSource(store.rebuilding))
    while marking.mark_batch(embedder):
        pass


def examples(store, embedder, conversation):
    search = Search(store, ACCOUNT, embedder, ClassifierSource(store.rebuilding).of(embedder))

    def weigh(text):
        return search.weigh(Query(text=text[:4000], purpose="recall", now=conversation.today), Situation())

    for question in conversation.questions:
        evidence = weigh(question.text)
        numbers = evidence.pool.numbers.tolist()
        excerpts = store.index.excerpts(numbers)
        holds = np.array([[_holds(excerpts[number], text) for number in numbers] for text in question.evidence])
        target = (holds / np.maximum(1, holds.sum(axis=1, keepdims=True))).mean(axis=0)
        yield Example(conversation.data_set, evidence, target)
    for prompt in conversation.unrelated:
        yield Example(conversation.data_set, weigh(prompt), None)


def _holds(excerpt, evidence):
    """Whether a passage has the labelled words, or is part of them."""
    start = excerpt.memory.text.find(evidence)
    return start >= 0 and start < excerpt.stop and excerpt.start < start + len(evidence)


def fit_ranker(everything):
    """Newton's method, with an L2 penalty. A data set counts by the square root of its number of questions."""
    training = [example for example in everything if example.target is not None]
    tables = [(example.features(), scoring.adjustment(example.evidence)) for example in training]
    sizes = Counter(example.data_set for example in training)
    total = sum(size**0.5 * EMPHASIS.get(name, 1) for name, size in sizes.items())
    penalty = np.diag(PENALTY * (np.concatenate([table for table, _ in tables]).var(axis=0) + 0.005))
    fitted = np.zeros(len(penalty))
    for step in range(12):
        gradient, hessian = penalty @ fitted, penalty.copy()
        for example, (table, adjustment) in zip(training, tables, strict=True):
            weight = sizes[example.data_set] ** -0.5 * EMPHASIS.get(example.data_set, 1) / total
            merits = table @ fitted + adjustment
            chances = np.exp(merits - merits.max())
            chances /= chances.sum()
            centred = table - chances @ table
            gradient -= weight * example.target @ centred
            hessian += weight * example.target.sum() * (centred.T * chances) @ centred
        change = np.linalg.solve(hessian, gradient)
        fitted -= change / max(1, np.abs(change).max() / 2, 4 - step)  # Short steps, until near the top.
    names = features(training[0].evidence)
    return dict(zip(names, map(tuple, fitted.reshape(2, -1).T.round(2).tolist()), strict=True))


def fit_gate(everything):
    """Each data set counts the same."""
    signs = [scoring.gate_features(example.evidence, scoring.support(example.evidence)) for example in everything]
    table = np.array([list(found.values()) for found in signs])
    wanted = np.array([example.target is not None for example in everything])
    groups = list(zip((example.data_set for example in everything), wanted, strict=True))
    sizes = Counter(groups)
    weights = np.where(wanted, 1, UNRELATED_WEIGHT) / [sizes[group] for group in groups] / len(sizes)
    fitted = np.zeros(table.shape[1])
    for _ in range(20):
        chances = 1 / (1 + np.exp(-table @ fitted))
        gradient = table.T @ (weights * (chances - wanted)) + GATE_PENALTY * fitted
        hessian = (table.T * weights * chances * (1 - chances)) @ table + GATE_PENALTY * np.eye(len(fitted))
        fitted -= np.linalg.solve(hessian, gradient)
    return dict(zip(signs[0], fitted.round(2).tolist(), strict=True))


def as_source(name, fitted):
    return "\n".join([f"{name} = {{", *(f'    "{key}": {value},' for key, value in fitted.items()), "}"])


def main():
    parser = argparse.ArgumentParser(prog="scripts/fit-weights", description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="conversations, or folders of them")
    embedder, everything = ModelChoice({}).load(), []
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stores:
        for conversation in [*conversations.load(parser.parse_args().data), *small_stores()]:
            store = stores.enter_context(closing(open_store(str(Path(folder, f"{conversation.name}.db")))))
            tell(store, embedder, conversation)
            everything += examples(store, embedder, conversation)
    print(as_source("FITTED", fit_ranker(everything)))
    print(as_source("GATE", fit_gate(everything)))


if __name__ == "__main__":
    main()
