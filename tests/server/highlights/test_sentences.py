"""A highlight is a whole sentence, or it would misquote."""

import pytest

from satchel_server.highlights import sentences


@pytest.mark.parametrize(
    "sentence",
    [
        "To deploy, run ./deploy.sh prod",
        "The sources are in ../../src and nowhere else",
        "We use .NET 8 here",
        "Always call session.Close() last",
        "Run git add . then commit",
        "Use cd .. to get out",
    ],
)
def test_a_dot_in_a_path_or_a_name_ends_no_sentence(sentence):
    text = f"Listen. {sentence}. 猫が好き。犬は嫌い。"

    found = [text[start:stop] for start, stop in sentences.typed(text)]

    assert found == ["Listen.", f"{sentence}.", "猫が好き。", "犬は嫌い。"]
