"""Marked sentences as derived facts, which `list` and `search` show. Each is the user's sentence, word for word."""

from collections.abc import Mapping, Sequence

from satchel.distilling import Mark, Sentence
from satchel.models import Memory
from satchel_server.highlights.distill import material
from satchel_server.store import writes
from satchel_server.store.transaction import Transaction

_LONGEST_HISTORY = 50


def derive(transaction: Transaction, marks: Sequence[Mark], shown: Mapping[str, Memory]) -> None:
    """Store a fact for each marked sentence. It supersedes the facts that were derived from those it replaces."""
    for mark in marks:
        source = shown[mark.source]
        fact = material.derived(_text_of(mark, shown), "fact", [source])
        history = [version for sentence in mark.replaces for version in _versions(transaction, sentence, shown)]
        if (mark.kind or history) and not transaction.with_text(source.space, fact.text):
            writes.store_one(transaction, fact.model_copy(update={"supersedes": history[:_LONGEST_HISTORY]}))


def _versions(transaction: Transaction, sentence: Sentence, shown: Mapping[str, Memory]) -> list[str]:
    """The ids of the fact derived from a sentence, and of those that it superseded."""
    space = shown[sentence.source].space
    for old in transaction.with_text(space, _text_of(sentence, shown)):
        # What a person stored or pinned is not for a model to overrule.
        if old.origin.kind == "derived" and old.type == "fact" and not old.pinned:
            earlier = (transaction.get(earlier_id, [space]) for earlier_id in old.supersedes)
            return [old.id, *(version.id for version in earlier if version and version.status == "superseded")]
    return []


def _text_of(sentence: Sentence, shown: Mapping[str, Memory]) -> str:
    return shown[sentence.source].text[sentence.start : sentence.start + sentence.chars]
