"""Fit the classifiers that come with Satchel, save them in the package, and check each on its held-out examples."""

import argparse
import statistics
from collections import defaultdict

from satchel_server.classifiers import bundle, data, fitting
from satchel_server.embedding.choice import ModelChoice
from satchel_server.embedding.model_files import DEFAULT_MODEL, MULTILINGUAL_MODEL

# For each classifier, the decision that matters most: the labels on one side of it.
DECISIONS = {
    "sentences": ("rule", "fact", "todo", "event"),
    "messages": ("general", "supplied"),
    "replies": ("denial",),
}


def accuracy(classifiers, name, embed):
    """The share of held-out examples on the right side of the decision, in English and in the other languages."""
    examples = [example for example in data.labelled(name) if example.held_out]
    vectors = embed([example.text for example in examples]) if embed else [None] * len(examples)
    right = defaultdict(list)
    for example, vector in zip(examples, vectors, strict=True):
        chances = getattr(classifiers, name).chances(example.text, vector)
        decided = sum(chances[label] for label in DECISIONS[name]) > 0.5
        expected = example.labels.split()[0] in DECISIONS[name]
        right["English" if example.language == "en" else "others"].append(decided == expected)
    return {language: round(statistics.mean(outcomes), 3) for language, outcomes in sorted(right.items())}


def ship(model, embed):
    classifiers = fitting.fit(embed)
    bundle.shipped_file(model).write_bytes(classifiers.to_bytes())
    for name in bundle.NAMES:
        print(model, name, accuracy(classifiers, name, embed))


def main():
    argparse.ArgumentParser("scripts/fit-classifiers", description=__doc__).parse_args()
    ship(bundle.WORDS_ONLY, None)
    for model in (DEFAULT_MODEL, MULTILINGUAL_MODEL):
        embedder = ModelChoice({"SATCHEL_EMBEDDING_MODEL": model}).load()
        ship(embedder.name, embedder.embed_passages)


if __name__ == "__main__":
    main()
