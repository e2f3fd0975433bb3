"""A store that the first release wrote gets its index files while it answers, whenever the service is killed."""

import sqlite3
from contextlib import closing

from satchel_server import keys
from support import released
from support.service import ServiceProcess, wait_until, without_model

SIZE = 4000
KEY = keys.mint()
FILL = """
import sys
import numpy as np
from satchel import Memory
from satchel_server import keys
from satchel_server.store import open_store

store = open_store(sys.argv[1])
store.accounts.add_key("ines", keys.digest(sys.argv[2]))
with store.transaction(1) as transaction:
    for number in range(int(sys.argv[3])):
        text = f"Parcel zq{number}x is on shelf {number % 50}"
        transaction.insert(Memory(id=f"m{number}", text=text, type="knowledge"))
numbers = list(store.index.unembedded(10**9))
store.index.save_vectors(numbers, np.random.default_rng(0).standard_normal((len(numbers), 384)) / 20)
"""


def value(database, sql):
    with closing(sqlite3.connect(database)) as db:
        return db.execute(sql).fetchone()[0]


def test_a_kill_half_way_loses_nothing(tmp_path):
    database = tmp_path / "memory.db"
    released.python("-c", FILL, database, KEY, SIZE)

    with ServiceProcess(tmp_path, env=without_model(tmp_path)) as service:
        client = service.client(KEY)

        def answers():
            return all(client.search(f"zq{number}x")[0].id == f"m{number}" for number in (0, SIZE // 2, SIZE - 1))

        assert answers()
        wait_until(lambda: value(database, "SELECT count(*) FROM segments WHERE file IS NOT NULL"), what="a file")
        service.kill()
        stray = tmp_path / "memory.db-index-1-0123456789ab"  # As a kill in the middle of a flush leaves it.
        stray.write_bytes(b"half a file")
        service.start()

        assert answers()
        assert not stray.exists()
        renewing = "SELECT count(*) FROM index_versions WHERE reached IS NOT NULL"
        wait_until(lambda: answers() and not value(database, renewing), what="the terms to be renewed")
        assert [space.memories for space in client.spaces()] == [SIZE]

        client.forget(["m7"])
        assert client.search("zq7x") == []
