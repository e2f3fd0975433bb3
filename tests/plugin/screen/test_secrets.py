"""Redaction over the model-written corpus in `corpus/`, whose first lines say how it is written."""

import random
import re
import string
from pathlib import Path

import pytest

from satchel_hermes.screen.redact import redact

CORPUS = Path(__file__).parent / "corpus"
LETTERS_AND_DIGITS = string.ascii_letters + string.digits
ALPHABETS = {"a": LETTERS_AND_DIGITS, "h": "0123456789abcdef", "b": LETTERS_AND_DIGITS + "+/"}


def assemble(line):
    generator = random.Random(line)
    text = re.sub(r"‹(\w)(\d+)›", lambda part: "".join(generator.choices(ALPHABETS[part[1]], k=int(part[2]))), line)
    return text.replace("¦", "").replace("⏎", "\n")


def lines(name):
    return [line for line in (CORPUS / name).read_text("utf-8").split("\n") if line and not line.startswith("# ")]


def unmarked(text):
    return text.replace("⟦", "").replace("⟧", "")


@pytest.mark.parametrize("line", lines("secrets.txt"))
def test_a_secret_is_redacted_whole_and_nothing_else_is(line):
    for line_break in ("\n", "\r\n"):
        text = assemble(line).replace("\n", line_break)

        assert redact(unmarked(text)) == re.sub("⟦[^⟧]*⟧", "[redacted]", text)


@pytest.mark.parametrize("line", lines("blind_secrets.txt"))
def test_no_part_of_a_secret_that_was_written_blind_is_left(line):
    text = assemble(line)
    kept = redact(unmarked(text)).split("[redacted]")
    around = "\0".join(re.split("⟦[^⟧]*⟧", text))

    assert len(kept) > 1
    assert [part for part in kept if part.strip() not in around] == []


@pytest.mark.parametrize("line", lines("ordinary.txt") + lines("blind_ordinary.txt"))
def test_what_only_looks_like_a_secret_is_unchanged(line):
    assert redact(assemble(line)) == assemble(line)
