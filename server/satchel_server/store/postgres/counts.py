"""How many passages each space has. Triggers keep count, so that a search need not."""

from collections import Counter

from satchel.visibility import Visibility
from satchel_server.store.postgres import conditions
from satchel_server.store.postgres.database import Connection

_KEY = "account, space, type, active"
_TRIGGERS = (("INSERT", "NEW", 1), ("UPDATE", "NEW", 1), ("UPDATE", "OLD", -1), ("DELETE", "OLD", -1))

TABLES = (
    f"""CREATE TABLE passage_counts (
        account BIGINT, space TEXT COLLATE "C", type TEXT, active BOOLEAN, passages BIGINT NOT NULL,
        PRIMARY KEY ({_KEY})
    )""",
    f"""CREATE FUNCTION count_passages() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO satchel.passage_counts AS counts
        SELECT {_KEY}, count(*) * TG_ARGV[0]::int FROM changed GROUP BY {_KEY}
        ON CONFLICT ({_KEY}) DO UPDATE SET passages = counts.passages + excluded.passages;
        IF TG_ARGV[0]::int < 0 THEN
            DELETE FROM satchel.passage_counts WHERE passages = 0
            AND account = ANY(ARRAY(SELECT account FROM changed)) AND space = ANY(ARRAY(SELECT space FROM changed));
        END IF;
        RETURN NULL;
    END $$""",
    *(
        f"""CREATE TRIGGER count_{rows}_on_{event} AFTER {event} ON passages REFERENCING {rows} TABLE AS changed
            FOR EACH STATEMENT EXECUTE FUNCTION count_passages('{sign}')"""
        for event, rows, sign in _TRIGGERS
    ),
    f"INSERT INTO passage_counts SELECT {_KEY}, count(*) FROM passages GROUP BY {_KEY}",
)


def visible_passages(db: Connection, account: int, visibility: Visibility) -> dict[str, int]:
    """Their number in each space that has any."""
    if visibility.since or visibility.until:  # The counts know nothing of time.
        visible = conditions.visible(account, visibility)
        sql = f"SELECT space, count(*) FROM passages WHERE {visible.sql} GROUP BY space"
        return dict(db.run(sql, *visible.parameters))

    admitted = conditions.admitted(account, visibility)
    sql = f"SELECT space, sum(passages)::bigint FROM passage_counts WHERE {admitted.sql} GROUP BY space"
    counts: Counter[str] = Counter(dict(db.run(sql, *admitted.parameters)))
    if hidden := conditions.hidden(visibility):
        hidden &= admitted
        threads = [conditions.thread_number(account, space, visibility.hidden_session or "") for space in counts]
        sql = f"""SELECT space, count(*) FROM (SELECT * FROM passages WHERE thread IN ? OFFSET 0) chat
                  WHERE {hidden.sql} GROUP BY space"""
        counts -= Counter(dict(db.run(sql, threads, *hidden.parameters)))
    return counts
