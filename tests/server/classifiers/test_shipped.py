"""The classifiers that come with Satchel, checked on the examples that they were not fitted on."""

import numpy as np
import pytest

from satchel_server.classifiers import bundle, data
from satchel_server.embedding.choice import ModelChoice
from satchel_server.embedding.model_files import DEFAULT_MODEL, MULTILINGUAL_MODEL


@pytest.mark.parametrize("model", [bundle.WORDS_ONLY, DEFAULT_MODEL, MULTILINGUAL_MODEL])
def test_they_were_fitted_from_todays_examples(model):
    assert bundle.shipped(model).version == data.version(), "Run scripts/fit-classifiers."


@pytest.mark.parametrize(
    ("name", "labels", "least"),
    [
        ("sentences", ("rule", "fact", "todo", "event"), 0.87),
        ("sentences", ("always",), 0.95),
        ("sentences", ("corrects", "closes", "changes"), 0.92),
        ("messages", ("general", "supplied"), 0.89),
        ("messages", ("resume", "period", "open"), 0.96),
        ("replies", ("denial",), 0.97),
    ],
)
def test_each_decision_holds_on_held_out_examples(name, labels, least):
    examples = [example for example in data.labelled(name) if example.held_out and example.language == "en"][::2]
    vectors = ModelChoice({}).load().embed_passages([example.text for example in examples])
    classifier = getattr(bundle.shipped(DEFAULT_MODEL), name)

    chances = [classifier.chances(example.text, vector) for example, vector in zip(examples, vectors, strict=True)]

    decided = np.array([sum(each[label] for label in labels) > 0.5 for each in chances])
    expected = np.array([not set(example.labels.split()).isdisjoint(labels) for example in examples])
    assert (decided == expected).mean() >= least
    assert decided[expected].mean() >= 0.5
