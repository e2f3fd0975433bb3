"""The plain inflections of a word. They are spelled out from the word, so no two words meet in a shared stem."""

import re

# One syllable that ends in one vowel and one consonant doubles it: "planned", while "planed" belongs to "plane".
_DOUBLES = re.compile(r"(?:qu|[^aeiou])*[aeiou][^aeiouwxy]")
_TAKES_ES = ("s", "x", "z", "ch", "sh")
# Spelled like an inflection of a shorter word, but words of their own.
_OWN_WORDS = """
    news goods means lens arms customs glasses shorts odds evening wedding bedding herring pudding earring inning
    awning ceiling morning sting stocking dressing wicked ragged rugged seed feed weed need shed
"""
_UNRELATED = frozenset(_OWN_WORDS.split())
_RUSSIAN_ENDINGS = ("ами", "ями", "ой", "ей", "ом", "ем", "ов", "ам", "ям", "ах", "ях", *"аяыиуюеоьй", "")
_SHORTEST_RUSSIAN_STEM = 4


def inflections(word: str, *, is_name: bool) -> set[str]:
    """A folded word with its other forms: English plurals and verb forms, or Russian cases. A name is no verb."""
    if re.fullmatch("[а-я]{3,}", word):
        return _russian(word)
    if not re.fullmatch("[a-z]{3,}", word) or word in _UNRELATED:
        return {word}
    forms = _plurals(word)
    if not is_name:
        forms |= _verb_forms(word) | _singulars(word)
    return {word} | (forms - _UNRELATED)


def _plurals(word: str) -> set[str]:
    if word.endswith(_TAKES_ES):
        return {word + "es"}
    if re.search("[^aeiou]y$", word):
        return {word + "s", word[:-1] + "ies"}
    if word.endswith("o") and len(word) > 3:
        return {word + "s", word + "es"}
    return {word + "s"}


def _singulars(word: str) -> set[str]:
    guesses = (word[:-1], word[:-2], word[:-3] + "y")
    return {guess for guess in guesses if len(guess) > 2 and word in _plurals(guess)}


def _verb_forms(word: str) -> set[str]:
    if word.endswith("ee"):
        return {word + "d", word + "ing"}
    if word.endswith("e"):
        return {word + "d", word[:-1] + "ing"} if len(word) > 3 else {word + "d"}
    if re.search("[^aeiou]y$", word):
        return {word[:-1] + "ied", word + "ing"}
    doubled = {word + word[-1] + "ed", word + word[-1] + "ing"}
    if _DOUBLES.fullmatch(word):
        return doubled
    plain = {word + "ed", word + "ing"}
    return plain | doubled if word.endswith("l") else plain


def _russian(word: str) -> set[str]:
    stem = next(word.removesuffix(ending) for ending in _RUSSIAN_ENDINGS if word.endswith(ending))
    if stem != word and len(stem) < _SHORTEST_RUSSIAN_STEM:
        return {word}
    return {word} | {stem + ending for ending in _RUSSIAN_ENDINGS}
