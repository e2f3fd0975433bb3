"""What a person puts off the record: text in `<private>` tags, and a message that asks not to be remembered."""

from collections.abc import Iterable
from functools import cache

from satchel.text import keywords
from satchel_hermes.screen import _requests
from satchel_hermes.screen._patterns import compiled
from satchel_hermes.screen.phrases import Units, phrases, units

# A lone tag in backticks, or before the word "tag", is someone talking about one.
_TAG = r"(?i)<(?!(?<=`<)private>`|private> tags?\b)\s{0,8}(/?)\s{0,8}private(?:\s[^<>]{0,80})?>"
_CLAUSE = r"((?:(?! [-–] )[^.,;:!?()\[\]\n—…。，、；：！？（）،؛؟।])+)([?？؟]?)"
_SENTENCE = r"[^\n。！？।]*?(?:[.!?](?=\s)|[\n。！？।]|\Z)\s*"
_ALL_CLAUSES = ",".join(_requests.CLAUSES.values())
# Of a longer text only the ends are read. Its middle is something pasted, and reading it would hold up the turn.
_END_CHARS = 10_000
_MOST_TAGS = 20  # More than these are taken as one text, so that the work stays bounded.
_FEW_WORDS = 6
_ECHOED_SHARE = 0.3


def split_tags(text: str) -> tuple[str, list[str]]:
    """What stands outside `<private>` tags, and what inside. A tag that is never closed runs to the end."""
    outside, inside = [], []
    position = depth = 0
    for tag in compiled(_TAG).finditer(text):
        is_closing = bool(tag[1])
        if not is_closing and depth == 0:
            outside.append(text[position : tag.start()])
            position = tag.end()
        elif is_closing and depth == 1:
            inside.append(text[position : tag.start()])
            position = tag.end()
        depth = max(0, depth - 1) if is_closing else depth + 1
    (inside if depth else outside).append(text[position:])
    return "".join(outside), inside


def without_tagged(text: str) -> str:
    outside, inside = split_tags(text)
    return outside.strip() if inside else text


def on_record(message: str) -> str:
    """What may be kept of a person's message, or searched for."""
    return "" if asks_not_to_be_remembered(message) else without_tagged(message)


def asks_not_to_be_remembered(message: str) -> bool:
    clauses = compiled(_CLAUSE).findall(_ends_of(without_tagged(message)))
    return any(_is_request(units(clause), bool(question_mark)) for clause, question_mark in clauses)


def _is_request(said: Units, is_question: bool) -> bool:
    anywhere = phrases(_requests.PHRASES)
    if any(anywhere.ends(said, start) for start in range(len(said))):
        return True
    for start in phrases(_requests.OPENERS).reach(said, 0):
        for end in phrases(_ALL_CLAUSES).ends(said, start):
            if end == len(said) and is_question:  # "Don't remember this?" asks something else.
                continue
            ends_clause = len(said) in phrases(_requests.CLOSERS).reach(said, end)
            if ends_clause or phrases(_requests.CONTINUATIONS).ends(said, end):
                return True
    return False


def _ends_of(text: str) -> str:
    return text if len(text) <= 2 * _END_CHARS else f"{text[:_END_CHARS]}\n{text[-_END_CHARS:]}"


class PrivateWords:
    """The words that were said only off the record, by which a later echo is known. They are never written down."""

    def __init__(self, messages: Iterable[str] = ()) -> None:
        self._texts: list[set[str]] = []
        for message in messages:
            self.hear(message)

    def hear(self, message: str) -> bool:
        """Take note of a person's message. True if any of it is off the record."""
        if asks_not_to_be_remembered(message):
            public, private = "", [message]
        else:
            public, private = split_tags(message)
        if len(private) > _MOST_TAGS:
            private = [" ".join(private)]
        new = [keywords(_ends_of(text)) - _words_of_requests() for text in private]
        if new or self._texts:
            said_openly = keywords(_ends_of(public))
            remaining = (text - said_openly for text in [*self._texts, *new])
            self._texts = list({frozenset(text): text for text in remaining if text}.values())
        return bool(private)

    def touch(self, text: str) -> bool:
        """Whether `text` has even one of the words."""
        said = keywords(text) if self._texts else set()
        return any(said & private for private in self._texts)

    def are_echoed_in(self, text: str, *, one_is_enough: bool = True) -> bool:
        """Whether `text` repeats something private. One word can do that if it is one of few, or has a digit."""
        said = keywords(text) if self._texts else set()
        for private in self._texts:
            shared = said & private
            if len(shared) >= max(2, _ECHOED_SHARE * min(len(said), len(private))):
                return True
            is_telling = len(private) <= _FEW_WORDS or any(len(word) > 2 and not word.isalpha() for word in shared)
            if shared and one_is_enough and is_telling:
                return True
        return False

    def without_echoes(self, reply: str) -> str:
        if not self._texts:
            return reply
        sentences = compiled(_SENTENCE).findall(reply)
        return "".join(sentence for sentence in sentences if not self.are_echoed_in(sentence)).strip()


@cache
def _words_of_requests() -> set[str]:
    """The words with which one asks, which are not themselves private."""
    return keywords(" ".join([_ALL_CLAUSES, _requests.PHRASES, _requests.OPENERS, "private"]))
