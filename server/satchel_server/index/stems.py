"""The stems of folded words, and the other forms by which a word may be asked for."""

import re
import threading
from functools import cache

import Stemmer

from satchel.text import fold

_ALGORITHMS = {
    "ar": "arabic",
    "de": "german",
    "el": "greek",
    "en": "english",
    "es": "spanish",
    "fr": "french",
    "hi": "hindi",
    "id": "indonesian",
    "it": "italian",
    "nl": "dutch",
    "pt": "portuguese",
    "ru": "russian",
    "tr": "turkish",
}
# The stemmers know endings by their accents, which folding took away. Some plurals they do not know at all.
_RESPELLINGS = {
    "es": [("(?<=...)ia(s|n|mos)?$", r"ía\1"), ("(?<=..)io$", "ió"), ("(?<=..)ces$", "z"), ("(?<=..)ce$", "z")],
    "pt": [("(?<=.)(?:oes|aes)$", "ao"), ("(?<=..)([aeo])is$", r"\1l"), ("ns$", "m"), ("(?<=..)cao$", "ção")],
    "fr": [("(?<=..)ee(s?)$", r"ée\1"), ("iere(s?)$", r"ière\1")],
    "de": [("^ge(?=.{3,}t$)", ""), ("(?<=..[^aeiours])t(?:e|en)?$", "")],
    "id": [("(?<=....)(?:ku|mu|nya)$", "")],
    "hi": [("\u093c", ""), ("\u0901", "\u0902")],
    # The stemmer takes no ending off a word that has the article, and loses the first letters of some that lack it.
    "ar": [("^(?:[وبفك]?ال|لل)(?=...)", ""), ("(?<=...)(?:ات|ت?(?:ي|ها|نا|هم|ك|ه)|ة|ون|ين)$", "")],
}
# What a stem takes in the forms that people search by: singular, plural and infinitive. English stemming drops an s.
_ENDINGS = {
    "de": ("", "e", "en", "er"),
    "es": ("ar", "er", "ir"),
    "fr": ("er",),
    "id": ("", "nya", "ku"),
    "it": ("a", "e", "i", "o", "are"),
    "nl": ("", "en"),
    "pt": ("ar", "er", "ir"),
    "tr": ("", "ler", "lar", "im", "m"),
}
_PLURALS = {
    "es": [("z", "ces")],
    "fr": [("al", "aux"), ("au", "aux"), ("eu", "eux")],
    "pt": [("ao", "oes"), ("ao", "aes"), ("l", "is"), ("m", "ns")],
}
_TURKISH_STEM_CHARS = 5
_SHORTEST_PART = 4
_LONGEST_COMPOUND = 40

_stemming = threading.Lock()


def english(words: list[str]) -> list[str]:
    with _stemming:
        found: list[str] = _stemmer("en").stemWords(words)
    return found


def stem(word: str, language: str) -> str:
    """The stem of a folded word. In a language without a stemmer, that is the word."""
    if language not in _ALGORITHMS or (not word[-1:].isalpha() and word.isascii()):
        return word
    for ending, respelled in _RESPELLINGS.get(language, ()):
        word = re.sub(ending, respelled, word)
    if language == "tr":
        word = _in_vowel_harmony(word)
    with _stemming:
        found = fold(_stemmer(language).stemWord(word))
    # Turkish heaps up more endings than its stemmer takes off.
    return found[:_TURKISH_STEM_CHARS] if language == "tr" else found or word


def parts(word: str, language: str) -> list[str]:
    """What may be words within `word`. With no dictionary, every beginning and end that is long enough counts."""
    if not word.isalpha() or len(word) > _LONGEST_COMPOUND:
        return []
    if language == "tr":
        return [word[:cut] for cut in range(_SHORTEST_PART, len(word))]
    if language not in ("de", "nl"):
        return []
    cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
    return [word[:cut] for cut in cuts] + [word[cut:] for cut in cuts]


def other_forms(word: str, language: str) -> list[str]:
    """Guesses at how else `word` is written. A wrong guess is seldom a word, so nobody asks for it."""
    if not word.isalpha() or len(word) < 3:
        return []
    root = stem(word, language)
    forms = [root + ending for ending in _ENDINGS.get(language, ())]
    for singular, plural in _PLURALS.get(language, ()):
        if word.endswith(singular):
            forms.append(word.removesuffix(singular) + plural)
        elif word.endswith(plural):
            forms.append(word.removesuffix(plural) + singular)
    return forms


def _in_vowel_harmony(word: str) -> str:
    """A Turkish word with the vowels that its stemmer expects: all front ones, or all back ones."""
    deciding = re.findall("[ae]", word) or re.findall("[iou]", word)
    is_front = deciding[-1:] in (["e"], ["i"])
    return word.translate(str.maketrans("ou", "öü")) if is_front else word.replace("i", "ı")


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(_ALGORITHMS[language])
