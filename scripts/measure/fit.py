"""Fit the ranker's weights to labelled conversations, and print them for ranking/weights.py.

The model is a softmax over each question's candidates, with the evidence as its target. Before the weights comes the
share of evidence shown when each conversation is ranked by weights that were fitted without it.
"""

import argparse
import statistics
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np

from measure import conversations
from satchel.models import Query, Turn
from satchel_server.embedding.embedder import Embedder, OnnxEmbedder
from satchel_server.index.base import Floats, SearchIndex
from satchel_server.ranking import scoring, selection
from satchel_server.ranking.features import Evidence, features
from satchel_server.store import open_store
from satchel_server.store.base import Store

ACCOUNT = 1
PENALTY = 5e-3
ROOM = 3900


@dataclass
class Example:
    conversation: conversations.Conversation
    question: conversations.Question
    index: SearchIndex
    query: Query
    evidence: Evidence
    features: Floats  # A row for each candidate.
    target: Floats  # The share of the evidence that each candidate holds.

    def shown(self, fitted: Floats) -> float:
        merits = scoring.lift_later_versions(self.evidence, self.features @ fitted + scoring.adjustment(self.evidence))
        scores = scoring.score(self.evidence, merits, self.query)
        matches = selection.select(self.index, self.evidence, scores, merits, self.query)
        return self.question.shown("\n|\n".join(match.text for match in matches))


def tell(store: Store, embedder: Embedder, conversation: conversations.Conversation) -> None:
    store.accounts.add_key("fit", b"")
    with store.transaction(ACCOUNT) as transaction:
        for number, session in enumerate(conversation.sessions):
            for place, (user, assistant) in enumerate(session.turns):
                said_at = session.at + timedelta(seconds=place)
                for memory in Turn(user=user, assistant=assistant, session=str(number), said_at=said_at).memories():
                    transaction.insert(memory)
    while texts := store.index.unembedded(500):
        store.index.save_vectors(list(texts), embedder.embed_passages(list(texts.values())))


def examples(index: SearchIndex, embedder: Embedder, conversation: conversations.Conversation) -> Iterator[Example]:
    for question in conversation.questions:
        query = Query(text=question.text, purpose="recall", limit=50, max_chars=ROOM, now=conversation.today)
        evidence = scoring.weigh(index, embedder, ACCOUNT, query)
        assert evidence, "a conversation is not empty"
        numbers = evidence.pool.numbers.tolist()
        excerpts = index.excerpts(numbers)
        holds = np.array([[text in excerpts[n].memory.text for n in numbers] for text in question.evidence])
        target = (holds / np.maximum(1, holds.sum(axis=1, keepdims=True))).mean(axis=0)
        found = features(evidence)
        yield Example(conversation, question, index, query, evidence, np.array(list(found.values())).T, target)


def fit(training: list[Example]) -> Floats:
    """Newton's method, with an L2 penalty. A data set counts by the square root of its number of questions."""
    sizes = Counter(example.conversation.data_set for example in training)
    total = sum(size**0.5 for size in sizes.values())
    penalty = np.diag(PENALTY * (np.concatenate([example.features for example in training]).var(axis=0) + 0.01))
    fitted = np.zeros(len(penalty))
    for step in range(12):
        gradient, hessian = penalty @ fitted, penalty.copy()
        for example in training:
            weight = sizes[example.conversation.data_set] ** -0.5 / total
            merits = example.features @ fitted + scoring.adjustment(example.evidence)
            chances = np.exp(merits - merits.max())
            chances /= chances.sum()
            centred = example.features - chances @ example.features
            gradient -= weight * example.target @ centred
            hessian += weight * example.target.sum() * (centred.T * chances) @ centred
        change = np.linalg.solve(hessian, gradient)
        fitted -= change / max(1, np.abs(change).max() / 2, 4 - step)  # Short steps, until near the top.
    return fitted


def held_out(everything: list[Example]) -> dict[str, float]:
    shown = defaultdict(list)
    for name in dict.fromkeys(example.conversation.name for example in everything):
        fitted = fit([example for example in everything if example.conversation.name != name])
        for example in everything:
            if example.conversation.name == name:
                shown[example.conversation.data_set].append(example.shown(fitted))
    return {data_set: round(statistics.mean(shares), 3) for data_set, shares in shown.items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/fit-weights", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of conversations")
    told = conversations.load(parser.parse_args().data)
    embedder, everything = OnnxEmbedder(), []
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stores:
        for conversation in told:
            store = stores.enter_context(closing(open_store(str(Path(folder, f"{conversation.name}.db")))))
            tell(store, embedder, conversation)
            everything += examples(store.index, embedder, conversation)
        if len(told) > 1:
            print("# Shown, leaving one conversation out:", held_out(everything))
    print("FITTED = {")
    for name, value in zip(features(everything[0].evidence), fit(everything), strict=True):
        print(f'    "{name}": {value:.2f},')
    print("}")


if __name__ == "__main__":
    main()
