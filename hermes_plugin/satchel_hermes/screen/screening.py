"""Screens what is about to be kept, sent or shown, with the secrets of one home in mind."""

from functools import lru_cache

from satchel import Memory
from satchel.models import MAX_QUERY, Changes
from satchel.validation import validated
from satchel_hermes.home.config import Config
from satchel_hermes.screen.defuse import storable
from satchel_hermes.screen.private import without_tagged
from satchel_hermes.screen.redact import redact, redact_ends, secret_values


def screened(text: str, config: Config) -> str:
    """`text` without secrets, what is in `<private>` tags, and the characters that no database can hold."""
    return redact(without_tagged(storable(text)), _secrets_of(config))


def screened_query(text: str, config: Config) -> str:
    """`text` screened, and cut to its two ends if it is too long: that is where people put the question."""
    return redact_ends(without_tagged(storable(text)).strip(), MAX_QUERY, _secrets_of(config))


def screened_memory(memory: Memory, config: Config) -> Memory:
    text = screened(memory.text, config)
    tags = [screened(tag, config) for tag in memory.tags]
    if text == memory.text and tags == memory.tags:
        return memory
    with validated():
        return Memory(**dict(memory) | {"text": text, "tags": tags})


def screened_changes(changes: Changes, config: Config) -> Changes:
    fields = dict(changes)
    if changes.text is not None:
        fields["text"] = screened(changes.text, config)
    if changes.tags:
        fields["tags"] = [screened(tag, config) for tag in changes.tags]
    with validated():
        return Changes(**fields)


def _secrets_of(config: Config) -> frozenset[str]:
    return _secrets_among(tuple(config.variables.items()))


@lru_cache(maxsize=32)
def _secrets_among(variables: tuple[tuple[str, str], ...]) -> frozenset[str]:
    return secret_values(dict(variables))
