"""Turns a model's reply into marks. It can point only at sentences that it was shown, and the rest is dropped."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError

from satchel.distilling import MAX_ABOUT, MAX_CUE, MAX_CUES, MAX_MARKS, MAX_REPLACED, Mark, Sentence
from satchel.models import Model
from satchel.text import is_unspaced, keywords, pieces, written_words
from satchel_server.highlights.distill.replies import object_in
from satchel_server.highlights.distill.stretches import FIRST_OPEN

_MOST_ABOUT_WORDS = 5
_FEWEST_CUES = 4


def _not_a_flag(value: object) -> object:
    return None if isinstance(value, bool) else value


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


class Layout(Model):
    """What the numbers of a request stand for."""

    messages: list[str]
    sentences: list[Sentence]
    open: list[Sentence]


class _Written(Model):
    """One mark as a model writes it. A fault in an optional field costs only that field."""

    n: Annotated[int, BeforeValidator(_not_a_flag)]
    kind: Annotated[Literal["rule", "fact", "todo", "event", "done"], BeforeValidator(lambda kind: str(kind).lower())]
    cues: Annotated[list[Any], BeforeValidator(_listed)] = Field([])
    about: Any = None
    always: Any = None
    replaces: Annotated[list[Any], BeforeValidator(_listed)] = Field([])


class _Reply(Model):
    marks: list[Any]


class _Asked(Model):
    n: int
    kind: Literal["rule", "fact", "todo", "event", "done"]
    cues: list[str] = Field(max_length=MAX_CUES)
    about: str = ""
    always: bool = False
    replaces: list[int] = Field([], max_length=MAX_REPLACED)


class Marks(Model):
    """The reply as it is asked for, for an endpoint that can hold its model to a schema."""

    marks: list[_Asked] = Field(max_length=MAX_MARKS)


def marks_in(reply: str, layout: Layout, texts: Mapping[str, str]) -> list[Mark] | None:
    """None if the reply is not what was asked for. `texts` has the text of each memory that was shown."""
    found = object_in(reply, _Reply)
    if found is None:
        return None
    typed = [_text_of(sentence, texts) for sentence in layout.sentences]
    marks: dict[int, Mark] = {}
    for entry in found.marks:
        with suppress(ValidationError):
            written = _Written.model_validate(entry)
            if 1 <= written.n <= len(typed) and written.n not in marks and len(marks) < MAX_MARKS:
                marks[written.n] = _checked(written, layout, typed)
    return [mark for _, mark in sorted(marks.items()) if _is_earned(mark)]


def drawn_on(marks: Sequence[Mark], layout: Layout, texts: Mapping[str, str]) -> set[str]:
    """The memories outside the stretch that the marks replace, or from which a cue may have taken a word."""
    in_cues = keywords(" ".join(cue for mark in marks for cue in mark.cues))
    unexplained = in_cues - keywords(" ".join(_text_of(sentence, texts) for sentence in layout.sentences))
    found = {sentence.source for sentence in layout.open if unexplained & keywords(_text_of(sentence, texts))}
    found.update(sentence.source for mark in marks for sentence in mark.replaces)
    return found - set(layout.messages)


def quoted_about(about: object, typed: Sequence[str]) -> str:
    """`about` as the user wrote it, if it is a few words that stand together in one of these sentences."""
    if not isinstance(about, str) or len(about) > MAX_ABOUT:
        return ""
    words = written_words(about)
    if not 0 < len(words) <= _MOST_ABOUT_WORDS:
        return ""
    opening = "" if is_unspaced(words[0]) else r"(?<![^\W\u3000-\u9fff])"
    ending = "" if is_unspaced(words[-1]) else r"(?![^\W\u3000-\u9fff\uac00-\ud7af])"
    phrase = re.compile(opening + r"\s+".join(map(re.escape, about.split())) + ending, re.IGNORECASE)
    for sentence in typed:
        if match := phrase.search(sentence):
            return " ".join(match[0].split())
    return ""


def _checked(written: _Written, layout: Layout, typed: Sequence[str]) -> Mark:
    sentence, text = layout.sentences[written.n - 1], typed[written.n - 1]
    # Only what was said before it, and in another message, can be replaced.
    earlier = dict(enumerate(layout.sentences[: written.n], 1)) | dict(enumerate(layout.open, FIRST_OPEN))
    earlier_by_name = {str(number): each for number, each in earlier.items() if each.source != sentence.source}
    named = dict.fromkeys(str(number) for number in written.replaces if isinstance(number, int | str))
    replaces = [earlier_by_name[number] for number in named if number in earlier_by_name][:MAX_REPLACED]
    if written.kind == "done":
        return Mark(**dict(sentence), replaces=replaces)
    about = quoted_about(written.about, typed)
    return Mark(
        **dict(sentence),
        kind=written.kind,
        always=written.always is True and written.kind in ("rule", "fact"),
        about=about if about.casefold() not in text.casefold() else "",
        cues=_cues(written.cues, typed),
        replaces=replaces,
    )


def _is_earned(mark: Mark) -> bool:
    """A model that cannot think of a few requests on which a sentence bears has not understood it."""
    return len(mark.cues) >= _FEWEST_CUES if mark.kind else bool(mark.replaces)


def _cues(written: Sequence[object], typed: Sequence[str]) -> list[str]:
    """Those that could be a message, and are not just copied from the chat."""
    copied = {tuple(pieces(sentence)) for sentence in typed}
    lines = dict.fromkeys(" ".join(cue.split()) for cue in written if isinstance(cue, str) and len(cue) <= MAX_CUE)
    printable = (cue for cue in lines if cue.replace("\u200c", "").replace("\u200d", "").isprintable())
    return [cue for cue in printable if len(pieces(cue)) > 1 and tuple(pieces(cue)) not in copied][:MAX_CUES]


def _text_of(sentence: Sentence, texts: Mapping[str, str]) -> str:
    return texts[sentence.source][sentence.start : sentence.start + sentence.chars]
