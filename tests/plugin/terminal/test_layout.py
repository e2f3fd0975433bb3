"""Text is cut and wrapped where a reader would."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satchel.text import keywords
from satchel_hermes.terminal.layout import hanging, highlighted, passage, wrapped
from support.terminal import HIGHLIGHTED

FILLER = "Nothing much happened today. " * 40


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        ("The kiln fired; Kilns cool (kilner jar).", "firing the kiln", ["kiln", "fired", "Kilns"]),
        ("Im Café Müller", "cafe muller", ["Café", "Müller"]),
        ("来週は東京都に行きます", "東京都", ["東京都"]),
        ("a.b [1;33m", "c++ (", []),
    ],
)
def test_what_matched_is_highlighted_and_the_text_is_otherwise_the_same(text, query, marked, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    shown = highlighted(text, keywords(query))

    assert HIGHLIGHTED.findall(shown) == marked
    assert HIGHLIGHTED.sub(r"\1", shown) == text
    monkeypatch.setenv("NO_COLOR", "1")
    assert highlighted(text, keywords(query)) == text


def test_the_passage_shown_is_the_one_with_most_of_the_words_and_is_cut_between_words():
    text = f"The kiln is old. {FILLER}The kiln takes cone six glaze. {FILLER}"

    shown = passage(text, keywords("kiln glaze"), 200)

    assert "The kiln takes cone six glaze." in shown and shown[0] == shown[-1] == "…"
    assert f" {shown[1:-1]} " in text
    assert passage(text, set(), 200).startswith("The kiln is old.")


def test_lines_break_at_spaces_and_wide_characters_count_twice():
    assert wrapped("one two three\n\n  four", 9) == ["one two", "three", "", "  four"]
    assert wrapped("東京都に行きます", 9) == ["東京都に", "行きます"]


@settings(derandomize=True, max_examples=100)
@given(st.text("ab \n", max_size=80), st.integers(2, 12))
def test_wrapping_loses_nothing_and_no_line_is_too_long(text, width):
    lines = wrapped(text, width)

    assert "".join("".join(lines).split()) == "".join(text.split())
    assert max(map(len, lines)) <= width


def test_a_heading_that_does_not_fit_goes_on_indented():
    assert hanging("  3f2a9c1e  2026-03-02, from 7c8a579c-0", 30, "    ") == [
        "  3f2a9c1e  2026-03-02, from",
        "    7c8a579c-0",
    ]
    assert hanging("3f2a9c1e  fact", 30, "    ") == ["3f2a9c1e  fact"]
