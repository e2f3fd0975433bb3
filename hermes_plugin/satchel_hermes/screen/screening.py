"""Screens what is about to be kept, sent or shown, with the secrets of one home in mind."""

from functools import lru_cache

from satchel import Memory
from satchel.models import MAX_QUERY, Changes
from satchel.validation import validated
from satchel_hermes.home.config import Config
from satchel_hermes.screen.defuse import storable
from satchel_hermes.screen.redact import redact, secret_values


def screened(text: str, config: Config) -> str:
    """`text` without secrets, and without the characters that no database can hold."""
    return redact(storable(text), _secrets_among(tuple(config.variables.items())))


def screened_query(text: str, config: Config) -> str:
    """`text` screened, and cut to its two ends if it is too long: that is where people put the question."""
    text = screened(text, config).strip()
    if len(text) <= MAX_QUERY:
        return text
    half = MAX_QUERY // 2 - 1
    return f"{text[:half]}\n{text[-half:]}"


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


@lru_cache(maxsize=32)
def _secrets_among(variables: tuple[tuple[str, str], ...]) -> frozenset[str]:
    return secret_values(dict(variables))
