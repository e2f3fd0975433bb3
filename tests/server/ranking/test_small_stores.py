"""What a new user meets: a few facts, asked about in other words."""

import pytest

from support import life
from support.paraphrases import PAIRS


@pytest.mark.parametrize(("size", "share"), [(1, 0.94), (5, 0.9), (50, 0.8)])
def test_most_paraphrases_are_recalled_and_unrelated_prompts_are_not(empty, size, share):
    recalled, noise = [], []
    for first in range(0, len(PAIRS), size):
        pairs, space = PAIRS[first : first + size], str(first)
        empty.save(*(fact for fact, _ in pairs), type="episode", space=space)
        recalled += [fact in empty.recall(question, spaces=[space]) for fact, question in pairs]
        noise += [bool(empty.recall(prompt, spaces=[space])) for prompt in life.UNRELATED[:: 4 if size == 1 else 1]]

    assert sum(recalled) >= share * len(PAIRS)
    assert sum(noise) <= max(1, 0.03 * len(noise))
