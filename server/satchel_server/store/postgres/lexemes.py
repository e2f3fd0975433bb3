"""Terms as PostgreSQL's full-text search sees them.

Satchel has stemmed them already. Each lexeme begins with a checksum of its account and space, so the index has a short
list for each space rather than a long one for everybody. That is for speed only: visibility is checked apart.
"""

from collections.abc import Iterable

from satchel_server.index.passages import checksum


def lexemes(account: int, space: str, terms: Iterable[str]) -> list[str]:
    place = checksum(f"{account} {space}")
    return [f"{place:08x}{checksum(term):08x}" for term in terms]


def endings(terms: Iterable[str]) -> list[bytes]:
    """What shows each term in the binary form of a `tsvector`, where a zero ends each lexeme."""
    return [b"%08x\0" % checksum(term) for term in terms]
