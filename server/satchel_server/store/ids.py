"""Finds the ids that a short id stands for, by the rule of `satchel.short_ids`, in the index of ids."""

from collections.abc import Sequence

from satchel import short_ids
from satchel_server.store.sql.connection import Connection
from satchel_server.store.sql.rows import ONLY_IN_SPACES

_AFTER_EVERY_CHARACTER = "~"


def matching(db: Connection, account: int, spaces: Sequence[str], short_id: str) -> list[str]:
    def between(start: str, ending: str) -> list[str]:
        sql = f"""SELECT DISTINCT id FROM memories
                  WHERE account = ? AND id >= ? AND id < ? AND id LIKE ? AND {ONLY_IN_SPACES}
                  ORDER BY id LIMIT {short_ids.MOST_MATCHES}"""
        found = db.run(sql, account, start, start + _AFTER_EVERY_CHARACTER, f"%{ending}", list(spaces))
        return [memory_id for (memory_id,) in found]

    found = between(short_id, "")
    if short_id in found:
        return [short_id]
    # Once `note-1` is forgotten, a script that names it again must not reach `note-10`.
    if db.run("SELECT 1 FROM tombstones WHERE account = ? AND id = ? LIMIT 1", account, short_id):
        return []
    if not found and (halves := short_ids.start_and_number(short_id)):
        return between(*halves)
    return found
