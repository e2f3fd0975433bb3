"""Which language a text is in, by its script, its function words and its letters.

A text is English until it shows otherwise: names, commands and terse notes must not be taken for another language.
"""

import re
from functools import cache

from satchel.text import HAN, HANGUL, HIRAGANA, KATAKANA, fold, written_words
from satchel_server.index import foreign_words, lexicon

_LATIN_LETTER = re.compile("[a-z]")
_OTHER_LETTER = re.compile(r"[^\W\d_a-z]")
# A script stands for the most used of the languages that are written in it.
_SCRIPTS = {
    "zh": HAN,
    "ja": HIRAGANA + KATAKANA,
    "ko": HANGUL,
    "ru": "\u0400-\u04ff",
    "ar": "\u0620-\u06ff",
    "hi": "\u0900-\u097f",
    "el": "\u0370-\u03ff",
    "he": "\u05d0-\u05ea",
    "th": "\u0e00-\u0e7f",
}
_LETTERS = {
    "es": "ñ¿¡áíóú",
    "pt": "ãõçáíóúâêô",
    "fr": "çœèêàâîôû",
    "it": "àèìòù",
    "de": "äöüß",
    "tr": "ğışçöü",
    "vi": "ăđơưạảấầẩẫậắằẳẵặẹẻẽếềểễệỉịọỏốồổỗộớờởỡợụủứừửữựỳỹ",
}
# Spellings, and phrases of words that would prove nothing alone.
_PHRASES = {
    "es": r"\b(?:en|de) (?:mayo|julio)\b|[aiu]cion\b(?<!suspicion)|ciones\b|^mi [a-z]{4}",
    "pt": r"\b(?:em|de) marco\b|\bem janeiro\b|[a-z]{3}(?:cao|coes)\b(?<!curacao)",
    "fr": r"(?:\ben|\ble \d\d?|\b1er) (?:mai|mars)\b|\b\d\d? mai\b|\bil y a\b|\b(?:ce|le) mardi\b|^mardi\b(?! gras)",
    "it": r"zion[ei]\b",
    "de": r"\b(?:am|vom) \d\d?\.(?: |\d\d?\.)|\d\. (?:mai|ju[nl]i)\b|\bim (?:april|mai|ju[nl]i|august|\w+ember)\b"
    r"|[a-z]{5}(?:ung|ungen|keit|heit|schaft)\b|[a-z]{3}sch[a-z]{3}(?<!school)(?<!schema)(?<!schedu)(?<!scharg)",
    "tr": r"\b\d\d? (?:mart|nisan)\b|\b(?:mart|nisan|mayis)'?[dt]a\b|[iu]yor(?:um|uz|sun)?\b|\b(?:gun|ay|yil) once\b"
    r"|^dun\b|\bbu (?:ay|yil)\b",
    "id": r"\b\d\d? (?:mei|ju[nl]i)\b",
    "vi": r"\bhom (?:qua|nay|kia)\b|\bthu (?:hai|ba|tu|nam|sau|bay)\b|\bchu nhat\b|\bthang (?:\d|sau|nay)",
}
_WORDS = {
    language: words | foreign_words.TELLING_WORDS.get(language, frozenset())
    for language, words in foreign_words.FUNCTION_WORDS.items()
}
_ANY_FOREIGN = frozenset[str]().union(*_WORDS.values()) - lexicon.FUNCTION_WORDS
_ONLY_ENGLISH = lexicon.FUNCTION_WORDS.difference(*_WORDS.values())
_DOUBTFUL = 0.5  # It takes two short or English-looking words to say as much as one that English never has.
_PHRASE = 1.25


def language_of(text: str) -> str:
    """The ISO 639-1 code of the language that carries `text`, or "und" for a script that is not known here."""
    folded = fold(text)
    if is_latin(folded):
        return latin_language(text, written_words(folded))
    letters = scripts(folded)
    return max(letters, key=letters.__getitem__, default="und")


def is_latin(folded: str) -> bool:
    """Whether Latin letters carry the text. A character of another script says about twice as much."""
    return folded.isascii() or 2 * len(_OTHER_LETTER.findall(folded)) <= len(_LATIN_LETTER.findall(folded))


def scripts(folded: str) -> dict[str, int]:
    """The languages of other scripts than Latin that appear in a text, each with the number of its letters."""
    if folded.isascii() or not _OTHER_LETTER.search(folded):
        return {}
    letters = {language: len(_compiled(f"[{script}]").findall(folded)) for language, script in _SCRIPTS.items()}
    if letters["ja"]:
        letters["ja"] += letters.pop("zh")
    return {language: count for language, count in letters.items() if count}


def latin_language(text: str, words: list[str]) -> str:
    """The language of what `text` has in Latin letters. `words` are its folded words."""
    scores = latin_scores(text, words)
    return max(scores, key=scores.__getitem__, default="en")


def latin_scores(text: str, words: list[str]) -> dict[str, float]:
    """The languages in Latin letters that are likelier than English, each with the weight of its signs."""
    english = _ONLY_ENGLISH.intersection(words)
    foreign = _ANY_FOREIGN.intersection(words)
    if english and len(foreign) <= len(english):
        return {}
    folded = fold(text)
    # A capital may begin a name, whose accents say nothing about the sentence.
    letters = set() if text.isascii() else set("".join(word for word in text.split() if not word[0].isupper()))
    shared = lexicon.FUNCTION_WORDS.intersection(words) - english
    scores = {}
    for language, known in _WORDS.items():
        signs = sum(_DOUBTFUL if len(word) < 3 or word in foreign_words.ALSO_ENGLISH else 1 for word in foreign & known)
        signs += not letters.isdisjoint(_LETTERS.get(language, ""))
        if language in _PHRASES and _compiled(_PHRASES[language]).search(folded):
            signs += _PHRASE
        if signs >= 1 and signs > len(english):
            scores[language] = signs + _DOUBTFUL * len(shared & known)
    return scores


def has_english_words(words: list[str]) -> bool:
    """Whether any of these folded words is a function word of English alone."""
    return not _ONLY_ENGLISH.isdisjoint(words)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)
