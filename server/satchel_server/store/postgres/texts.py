"""Reads the texts that may mention a subject.

PostgreSQL cannot fold text as Satchel does. So it rules out only plain texts, which fold to their own lower case.
"""

from collections.abc import Generator

from satchel.models import MAX_BATCH, Filter
from satchel.subject import Subject
from satchel_server.store.postgres.database import Database
from satchel_server.store.sql import rows

# ASCII, and the dashes, quotation marks, arrows, shapes and emoji of which folding makes no letter.
PLAIN = "\x01-\x7f\u2010-\u2027\u2190-\u21ff\u2500-\u27bf\U0001f300-\U0001faff"


def may_mention(
    database: Database, account: int, within: Filter, subject: Subject
) -> Generator[tuple[str, str, str], None, None]:
    if not subject:
        return
    stem = max((_common_start(forms) for forms in subject.signs), key=len)
    narrowing, parameters = rows.narrowing(within)
    sql = f"""SELECT said_at, id, body FROM memories
              WHERE account = ? AND space = ? {narrowing} AND (said_at, id) > (?, ?)
              AND (strpos(lower(body COLLATE "C"), ?) > 0 OR octet_length(body) > length(body) AND body ~ ?)
              ORDER BY said_at, id LIMIT {MAX_BATCH}"""
    for space in sorted(set(within.spaces)):
        after: tuple[int, str] | None = (-(2**62), "")
        while after:
            with database.read() as db:
                batch = db.run(sql, account, space, *parameters, *after, stem, f"[^{PLAIN}]")
            for _, memory_id, text in batch:
                yield space, memory_id, text
            after = batch[-1][:2] if len(batch) == MAX_BATCH else None


def _common_start(forms: set[str]) -> str:
    start = min(forms)
    while not all(form.startswith(start) for form in forms):
        start = start[:-1]
    return start
