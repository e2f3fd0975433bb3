"""Mem0's export: an array of memories, or one page of them."""

from collections.abc import Iterator
from typing import Any

from satchel_cli.transfer.items import Notice, Skip
from satchel_cli.transfer.json_files import JsonFile
from satchel_cli.transfer.reading import listed
from satchel_cli.transfer.sources import dates
from satchel_cli.transfer.sources.providers import NOBODY, Row, has_passed
from satchel_hermes.home.config import digest


def recognises(record: dict[str, Any]) -> bool:
    return isinstance(record.get("memory"), str) and not record.keys().isdisjoint(("id", "user_id", "hash"))


def rows(file: JsonFile) -> Iterator[Row | Skip | Notice]:
    is_page = False
    for number, (section, record) in enumerate(file.records(), 1):
        if isinstance(record, dict) and isinstance(record.get("memory"), str):
            is_page = bool(section)
            yield _row(record)
        elif section or not is_page:
            yield Skip(f"{file.name}, record {number}", "it has no `memory`")
        elif isinstance(record, dict) and record.get("next"):
            yield Notice(file.name, "it is only one page of the memories; save and import the others too")


def _row(record: dict[str, Any]) -> Row:
    agent = f"agent:{record['agent_id']}" if record.get("agent_id") else NOBODY
    user = str(record.get("user_id") or agent)
    has_expired = has_passed(dates.moment_of(record.get("expiration_date")))
    return Row(
        key=str(record.get("id") or digest(user, record["memory"])),
        text=record["memory"],
        said_at=dates.moment_of(record.get("updated_at")) or dates.moment_of(record.get("created_at")),
        user=user,
        status="superseded" if record.get("replaced_by") else "archived" if has_expired else "active",
        tags=listed(record.get("categories")),
    )
