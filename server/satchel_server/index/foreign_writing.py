"""Whether the user really writes in another language than English, rather than having pasted a word of one."""

import json
import re
from collections.abc import Callable, Collection

from satchel.text import fold
from satchel_server.embedding import foreground
from satchel_server.embedding.model_files import DEFAULT_MODEL, cached_files
from satchel_server.index.language import is_latin, language_of
from satchel_server.index.lexicon import FUNCTION_WORDS

# Given how many are wanted, the openings of the latest messages that people wrote, by their numbers.
LatestMessages = Callable[[int], dict[int, str]]

_LATEST = 100
_ENOUGH = 5
_ENOUGH_IF_MOST = 3  # In a new home, where they are at least half of all that was said.

_WORD = re.compile(r"[^\W\d_]+")
_SHORTEST_BYTES = 15  # Of letters. That is three words of German, or five characters of Chinese.
_FUNCTION_WORD_SHARE = 0.25
_KNOWN_WORD_SHARE = 0.7
_SURE = 0.5
_NOT_FOREIGN = ("en", "pcm", "zxx")  # Casual English is taken for Nigerian Pidgin, and code for no language.


class ForeignWriting:
    def __init__(self, latest_messages: LatestMessages) -> None:
        self._latest_messages = latest_messages
        self._ruled_out: set[int] = set()

    def is_found(self) -> bool:
        messages = self._latest_messages(_LATEST)
        enough = _ENOUGH_IF_MOST if len(messages) <= 2 * _ENOUGH_IF_MOST else _ENOUGH
        self._ruled_out &= messages.keys()
        # Each test costs more than the one before, and an English home seldom gets to the last.
        for suspects in (_lacking_function_words, _lacking_english_words, _identified_as_foreign):
            left = {number: text for number, text in messages.items() if number not in self._ruled_out}
            texts = set(left.values())
            if len(texts) < enough:
                return False
            foreign = suspects(texts)
            self._ruled_out |= {number for number, text in left.items() if text not in foreign}
        return len(foreign) >= enough


def _lacking_function_words(texts: set[str]) -> set[str]:
    long_enough = (text for text in texts if len("".join(_WORD.findall(text)).encode()) >= _SHORTEST_BYTES)
    return {text for text in long_enough if _share(text, FUNCTION_WORDS) < _FUNCTION_WORD_SHARE or _has_signs(text)}


def _lacking_english_words(texts: set[str]) -> set[str]:
    """The default model's vocabulary serves as a list of English words."""
    foreground.await_first_search()  # Reading the vocabulary would slow that search.
    files = cached_files(DEFAULT_MODEL)
    vocabulary = json.loads(files.tokenizer.read_bytes())["model"]["vocab"] if files else {}
    english = {word for word in vocabulary if word.isascii()}
    return {text for text in texts if _share(text, english) < _KNOWN_WORD_SHARE or _has_signs(text)}


def _identified_as_foreign(texts: set[str]) -> set[str]:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)  # 77 MB, so it is not kept.

    def is_foreign(text: str) -> bool:
        language, chance = identifier.classify(text)
        # In another script, doubt between two languages is no reason to think of English.
        return language not in _NOT_FOREIGN and (chance > _SURE or not is_latin(fold(text)))

    return set(filter(is_foreign, texts))


def _has_signs(text: str) -> bool:
    """Whether it shows signs of another language. Its "no", "me", "a", "de" and "la" may all pass for English."""
    return language_of(text) != "en"


def _share(text: str, among: Collection[str]) -> float:
    words = _WORD.findall(text.lower())
    return sum(word in among for word in words) / len(words)
