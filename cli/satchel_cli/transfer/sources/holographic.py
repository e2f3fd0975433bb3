"""The database of Holographic, a memory provider that comes with Hermes."""

from collections.abc import Iterator
from pathlib import Path

from satchel_cli.transfer.reading import listed
from satchel_cli.transfer.sources import dates
from satchel_cli.transfer.sources.providers import Row, table_rows

_LEAST_TRUST = 0.3  # Below this, Holographic itself no longer recalls a fact.


def is_store(path: Path, tables: set[str]) -> bool:
    return "facts" in tables and any("trust_score" in str(row["sql"]) for row in table_rows(path, "sqlite_master"))


def rows(path: Path) -> Iterator[Row]:
    for fact in table_rows(path, "facts"):
        trust = fact.get("trust_score")
        yield Row(
            key=f"{fact.get('fact_id')} of {fact.get('created_at')}",  # Every store numbers its facts from 1.
            text=str(fact.get("content") or ""),
            # `updated_at` also moves when a fact is merely rated.
            said_at=dates.moment_of(fact.get("created_at")),
            status="archived" if isinstance(trust, int | float) and trust < _LEAST_TRUST else "active",
            tags=[*listed(fact.get("category")), *listed(fact.get("tags"))],
        )
