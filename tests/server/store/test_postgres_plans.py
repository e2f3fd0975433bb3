"""That a request reads the rows it needs and few more, however stale PostgreSQL's statistics are."""

from contextlib import closing

import numpy as np
import pytest

from satchel.models import Changes, Listing, Memory, Origin, Query, Turn
from satchel.wire import ForgetRequest, StoreRequest
from satchel_server.classifiers.bundle import words_only
from satchel_server.embedding.embedder import Calibration
from satchel_server.operations import listing
from satchel_server.ranking.search import Search, Situation
from satchel_server.store import open_store, writes
from support.postgres import run_sql

ACCOUNT = 1
COPIES_MADE = 500

# How a table's rows are changed to make their nth copies. The memories stay in their space; the passages do not,
# since a search does read its whole space.
COPIES = {
    "memories": {
        "number": "number + 100 * n", "id": "id || n", "turn": "turn || n", "label": "label || n",
        "checksum": "checksum + n", "said_at": "said_at - n * 1e9",
    },
    "passages": {
        "passage": "passage + 100 * n", "memory": "memory + 100 * n", "thread": "n", "space": "'other'",
        "terms": "to_tsvector(n::text)",
    },
    "vectors": {"passage": "passage + 100 * n", "space": "'other'"},
    "citations": {"source": "source || n", "memory": "memory + 100 * n"},
    "tombstones": {"id": "id || n"},
    "merges": {"id": "id || n"},
    "replies": {"serial": "serial + 10 * n", "request": "request || int4send(n)"},
}  # fmt: skip


class Flat:
    name, dimension, calibration = "flat", 384, Calibration()

    def embed_query(self, text):
        return np.full(384, 384**-0.5, dtype=np.float32)


def use(store, name):
    """One of each kind of request."""
    memories = [
        *Turn(id=name, user="The kiln is hot", assistant="Noted", session="s").memories(),
        Memory(id=f"{name}-fact", text=name, origin=Origin(sources=[f"{name}-0"])),
        Memory(text=f"Floor {name}", label="desk"),
        Memory(text=f"Wing {name}", label="desk"),
        Memory(id=f"{name}-doomed", text="Doomed"),
    ]
    with store.transaction(ACCOUNT) as transaction:
        writes.store(transaction, StoreRequest(memories=memories), name.encode())
        writes.update(transaction, f"{name}-fact", ["default", "b"], Changes(status="archived"), None)
        writes.forget(transaction, ForgetRequest(ids=[f"{name}-doomed"], spaces=["default", "b"]), None)
    texts = store.index.unembedded(32)
    store.index.save_vectors(list(texts), np.stack([Flat().embed_query(text) for text in texts.values()]))
    store.turn(ACCOUNT, "default", name)
    store.profile(ACCOUNT, ["default", "b"], 10)
    for spaces in (["default"], ["default", "b"]):
        assert Search(store, ACCOUNT, Flat(), words_only()).matches(Query(text="kiln", spaces=spaces), Situation())
        cursor = listing.page(store, ACCOUNT, Listing(spaces=spaces, page_size=2)).next_cursor
        listing.page(store, ACCOUNT, Listing(spaces=spaces, page_size=2, cursor=cursor))


def grow(url):
    for table, changes in COPIES.items():
        sql = """SELECT column_name FROM information_schema.columns
                 WHERE table_name = %s AND is_generated = 'NEVER' ORDER BY ordinal_position"""
        values = ", ".join(changes.get(column, column) for (column,) in run_sql(url, sql, [table]))
        source = f"satchel.{table}, generate_series(1, {COPIES_MADE}) n"
        run_sql(url, f"INSERT INTO satchel.{table} OVERRIDING SYSTEM VALUE SELECT {values} FROM {source}")


def rows_read(store):
    with store._database.read() as db:
        db.run("SELECT pg_stat_force_next_flush()")
        sql = """SELECT indexrelname::text, idx_tup_read FROM pg_stat_user_indexes
                 UNION ALL SELECT relname::text, seq_tup_read FROM pg_stat_user_tables"""
        return dict(db.run(sql))


@pytest.mark.parametrize("analysed", ["never", "while small", "lately"])
def test_no_request_reads_a_whole_table_or_space(postgres, analysed):
    url = postgres.new_database()
    with closing(open_store(url, connections=1)) as store:
        store.accounts.add_key("ines", b"digest")
        use(store, "a")
        if analysed == "while small":
            run_sql(url, "VACUUM ANALYZE")
            use(store, "b")
        grow(url)
        if analysed == "lately":
            run_sql(url, "VACUUM ANALYZE")
        before = rows_read(store)

        use(store, "c")

        read = {name: count - before[name] for name, count in rows_read(store).items()}
        assert sum(read.values()) > 0
        assert {name: count for name, count in read.items() if count >= COPIES_MADE} == {}
