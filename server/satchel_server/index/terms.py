"""The terms under which a text is indexed and searched: its words, stemmed and less function words."""

import re
import threading

import Stemmer

from satchel.text import HAN, HANGUL, HIRAGANA, fold, is_unspaced, without_korean_ending, written_words
from satchel_server.index import lexicon

_LATIN_LETTER = re.compile("[a-z]")
_OTHER_LETTER = re.compile(r"[^\W\d_a-z]")
_COMPOUND = re.compile(r"(?<![a-z0-9])/?[a-z0-9]++(?:[-_./:@]{1,3}[a-z0-9]++)+")
_IDENTIFIER = re.compile(r"[a-z].*\d|^\d{5,}$|^(?=.{6})\d.*[a-z].*\d|[a-z]{2}[_.@][a-z]{2}|/.*/|\d\.\d+\.\d|-.*-.*-")
_FAINT = 0.3
_MAX_CHARS = 100

_stemmer = Stemmer.Stemmer("english")
_stemming = threading.Lock()


def terms(text: str) -> dict[str, float]:
    """What `text` is about, each term with its weight: 1, or less for a fragment that says little alone."""
    folded = fold(text)
    spelled = [word for word in written_words(folded) if not is_unspaced(word)]
    ignored = lexicon.FUNCTION_WORDS if is_english(spelled) else lexicon.ALL_FUNCTION_WORDS
    content = [lexicon.IRREGULAR.get(word, word)[:_MAX_CHARS] for word in spelled if word not in ignored]
    with _stemming:
        found = dict.fromkeys(_stemmer.stemWords(content), 1.0)
    for compound in _COMPOUND.findall(folded):
        found[compound[:_MAX_CHARS]] = 1 if _IDENTIFIER.search(compound[:_MAX_CHARS]) else _FAINT
    if not folded.isascii():
        for run in filter(is_unspaced, written_words(lexicon.UNSPACED_FUNCTION_WORDS.sub(" ", folded))):
            found |= _fragments(run)
    return found


def is_identifier(term: str) -> bool:
    """Whether a term is a hostname, path, ticket number or the like, which means nothing but itself."""
    return bool(_IDENTIFIER.search(term))


def is_latin(folded: str) -> bool:
    """Whether Latin letters carry the text. A character of another script says about twice as much."""
    return folded.isascii() or 2 * len(_OTHER_LETTER.findall(folded)) <= len(_LATIN_LETTER.findall(folded))


def is_english(spelled: list[str]) -> bool:
    """False when the function words of other languages outnumber those of English."""
    return len(lexicon.FOREIGN_FUNCTION_WORDS.intersection(spelled)) < max(
        2, len(lexicon.FUNCTION_WORDS.intersection(spelled))
    )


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
