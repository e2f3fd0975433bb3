"""The terms under which a text is indexed and searched: its words, stemmed and less function words."""

import re
import unicodedata

import Stemmer

from satchel.text import HAN, HANGUL, HIRAGANA, fold, is_unspaced, without_korean_ending, written_words
from satchel_server.index import foreign_words, lexicon, stems
from satchel_server.index.language import is_latin, language_of, latin_language, scripts

__all__ = ["is_english", "is_identifier", "is_latin", "language_of", "stored_terms", "terms"]

_COMPOUND = re.compile(r"(?<![a-z0-9])/?[a-z0-9]++(?:[-_./:@]{1,3}[a-z0-9]++)+")
_IDENTIFIER = re.compile(r"[a-z].*\d|^\d{5,}$|^(?=.{6})\d.*[a-z].*\d|[a-z]{2}[_.@][a-z]{2}|/.*/|\d\.\d+\.\d|-.*-.*-")
# Raise the number with any change to the terms or traits of a text. Stores then renew theirs in the background.
VERSION = f"2, PyStemmer {Stemmer.version()}, Unicode {unicodedata.unidata_version}"

_FAINT = 0.3
_MAX_CHARS = 100
_AS_SPELLED = 0.25


def terms(text: str) -> dict[str, float]:
    """What `text` is about, each term with its weight: 1, or less for a fragment that says little alone."""
    folded = fold(text)
    return _terms(folded, *_content_words(text, folded))


def _terms(folded: str, language: str, content: list[str]) -> dict[str, float]:
    if language == "en" and folded.isascii():
        found = dict.fromkeys(stems.english(content), 1.0)
    else:
        found = {}
        for word in content:
            found |= _word_terms(word, language)
    for compound in _COMPOUND.findall(folded):
        found[compound[:_MAX_CHARS]] = 1 if _IDENTIFIER.search(compound[:_MAX_CHARS]) else _FAINT
    if not folded.isascii():
        for run in filter(is_unspaced, written_words(lexicon.UNSPACED_FUNCTION_WORDS.sub(" ", folded))):
            found |= _fragments(run)
    return found


def stored_terms(text: str) -> list[str]:
    """The terms by which `text` is found: its own first, then the parts of its compounds and its words' other forms.

    A terse query does not show its language and is stemmed as English, so the other forms are stemmed that way too.
    """
    folded = fold(text)
    language, content = _content_words(text, folded)
    found = list(_terms(folded, language, content))
    if language == "en":
        return found
    for word in filter(str.isascii, content):
        parts = stems.parts(word, language)
        found += [stems.stem(part, language) for part in parts]
        heads = [part for part in (word, *parts) if word.endswith(part)]  # A compound inflects as its last part.
        found += _as_english(parts + [form for head in heads for form in stems.other_forms(head, language)])
    return list(dict.fromkeys(found))


def is_identifier(term: str) -> bool:
    """Whether a term is a hostname, path, ticket number or the like, which means nothing but itself."""
    return bool(_IDENTIFIER.search(term))


def is_english(spelled: list[str]) -> bool:
    """False when the words of other languages outnumber those of English."""
    return not _has_foreign_grammar(spelled) and latin_language(" ".join(spelled), spelled) == "en"


def _has_foreign_grammar(spelled: list[str]) -> bool:
    foreign = lexicon.FOREIGN_FUNCTION_WORDS.intersection(spelled)
    return len(foreign) >= max(2, len(lexicon.FUNCTION_WORDS.intersection(spelled)))


def _content_words(text: str, folded: str) -> tuple[str, list[str]]:
    """The language of a text's Latin words, and its spaced words of any script, less function words."""
    spelled = [word for word in written_words(folded) if not is_unspaced(word)]
    language = latin_language(text, spelled)
    if not folded.isascii():
        spelled = [word for word in spelled if word not in foreign_words.OTHER_SCRIPTS]
    if language == "en":
        ignored = lexicon.ALL_FUNCTION_WORDS if _has_foreign_grammar(spelled) else lexicon.FUNCTION_WORDS
    else:
        ignored = lexicon.FUNCTION_WORDS | foreign_words.FUNCTION_WORDS[language]
    irregular = lexicon.IRREGULAR if language == "en" else {}
    return language, [irregular.get(word, word)[:_MAX_CHARS] for word in spelled if word not in ignored]


def _word_terms(word: str, language: str) -> dict[str, float]:
    if script := next(iter(scripts(word)), None):
        return {stems.stem(word, script): 1}
    # A text too terse to show its language holds the word as English would, so part of the weight goes to that term.
    [as_english] = _as_english([word])
    own = as_english if language == "en" else stems.stem(word, language)
    return {own: 1} if own == as_english else {own: 1 - _AS_SPELLED, as_english: _AS_SPELLED}


def _as_english(words: list[str]) -> list[str]:
    return stems.english([lexicon.IRREGULAR.get(word, word) for word in words])


def _fragments(run: str) -> dict[str, float]:
    """With no spaces to show where a word ends, every pair of characters may be one."""
    if re.match(f"[{HANGUL}]", run):
        run = without_korean_ending(run)
    weight = _FAINT / 2 if re.match(f"[{HIRAGANA}]", run) else 1  # Hiragana mostly spells grammar.
    found = {run[i : i + 2]: weight / max(1, len(run) - 1) ** 0.5 for i in range(len(run) - 1)}
    if re.match(f"[{HAN}]", run):
        found |= dict.fromkeys(run, 1 if len(run) == 1 else _FAINT)
    elif re.match(f"[{HANGUL}]", run):
        found[run[0]] = 1 if len(run) == 1 else _FAINT
    return found
