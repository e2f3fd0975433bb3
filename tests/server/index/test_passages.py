import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satchel_server.index.passages import PASSAGE_CHARS, spans
from satchel_server.index.terms import is_identifier, terms

PIECES = st.sampled_from(["word ", "End. ", "\n\n", " " * 500, "x" * 450, "句子。", "a longer run of plain words " * 6])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(PIECES, max_size=40).map("".join))
def test_passages_are_short_and_leave_nothing_out(text):
    found = spans(text)

    assert all(0 < stop - start <= PASSAGE_CHARS for start, stop in found)
    covered = {place for start, stop in found for place in range(start, stop)}
    assert all(place in covered for place, character in enumerate(text) if not character.isspace())


def test_forms_of_a_word_share_a_term():
    assert terms("She bought the paintings") == terms("buying a painting")


@pytest.mark.parametrize("text", ["nas-07", "OPS-4411", "/srv/pics", "10.0.0.7", "db.example.org", "3f9a77c", "881204"])
def test_an_identifier_is_a_term_of_its_own(text):
    assert any(map(is_identifier, terms(text)))


@pytest.mark.parametrize("text", ["well-known", "2024", "3.50", "21st", "10am", "e.g.", "and/or"])
def test_ordinary_words_and_numbers_are_not_identifiers(text):
    assert not any(map(is_identifier, terms(text)))
