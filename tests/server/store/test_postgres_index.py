"""The search index in PostgreSQL, against SQLite's and against exact arithmetic."""

import random
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from satchel.models import MAX_SPACES, Memory, Origin, Query
from satchel.visibility import Visibility
from satchel_server.index.base import DEPTH
from satchel_server.ranking.question import read
from satchel_server.store import open_store
from satchel_server.store.postgres import gathering
from support.postgres import run_sql

ACCOUNT, STRANGER = 1, 2
START = datetime(2025, 1, 1, tzinfo=UTC)
WORDS = ["kiln", "loom", "boat", "tent", "piano", "router", "glaze", "shed", *(f"word{n}" for n in range(60))]


def opened(database):
    store = open_store(database)
    for name in ("ines", "stranger"):
        store.accounts.add_key(name, name.encode())
    return closing(store)


def vector_of(text):
    """Of few enough directions for neighbours to mean something, as with a real model."""
    vector = np.zeros(384, dtype=np.float32)
    vector[:12] = np.random.default_rng(zlib.crc32(text.encode())).standard_normal(12)
    return vector / np.linalg.norm(vector)


def put(store, account, memories):
    with store.transaction(account) as transaction:
        for memory in memories:
            transaction.insert(memory)


def embed(store):
    while texts := store.index.unembedded(500):
        store.index.save_vectors(list(texts), np.stack([vector_of(text) for text in texts.values()]))


def gather(store, query):
    return store.index.gather(ACCOUNT, Visibility.of(query), read(query.text, query.now), vector_of(query.text))


def live_a_history(store):
    chance, minutes = random.Random(1), random.Random(2).sample(range(90_000), 350)
    memories = [
        Memory(
            id=f"m{n}",
            text=" ".join(chance.choices(WORDS, k=chance.choice([3, 3, 8, 200]))),
            type=chance.choice(["episode", "episode", "episode", "fact"]),
            space=chance.choice("aabc"),
            origin=Origin(
                kind=chance.choice(["turn", "turn", "import"]),
                role=chance.choice(["user", "assistant"]),
                session=chance.choice([*"uvwxyz", None]),
            ),
            said_at=START + timedelta(minutes=minute),
        )
        for n, minute in enumerate(minutes)
    ]
    put(store, STRANGER, memories[:50])
    put(store, ACCOUNT, memories)
    embed(store)
    with store.transaction(ACCOUNT) as transaction:
        for n, memory in enumerate(memories[:60]):
            transaction.overwrite(memory.model_copy(update={"status": "archived"} if n % 4 else {"text": f"kiln {n}"}))
        transaction.erase([memory.id for memory in memories[60:90]], ["a", "b", "c"])
    embed(store)


def test_both_stores_gather_the_same_candidates_with_the_same_evidence(postgres, tmp_path):
    later = START + timedelta(days=30)
    filters = [
        {"spaces": ["a"]},
        {"spaces": ["a", "b", "absent"], "purpose": "recall"},
        {"spaces": ["b", "c"], "types": ["fact"], "since": later},
        {"spaces": ["a"], "until": later, "skip_session": "u"},
        {"spaces": ["a", "c"], "skip_session": "v", "skip_since": later},
    ]
    texts = ["kiln", "loom glaze word7 unheard", "What did I say about the boat in January 2025?", "the"]

    def evidence(store, query):
        pool = gather(store, query)
        order, columns = np.argsort(pool.numbers), dict(vars(pool))
        counts = [columns.pop("total"), columns.pop("frequencies").tolist()]
        threads = columns.pop("threads")[order].tolist()
        columns["vectors"] = np.rint(columns["vectors"] * 32767)  # As SQLite's index rounds them.
        return (
            counts,
            [threads.index(t) for t in threads],
            {name: held[order].tolist() for name, held in columns.items()},
        )

    with opened(str(tmp_path / "memory.db")) as sqlite, opened(postgres.new_database()) as hosted:
        for store in (sqlite, hosted):
            live_a_history(store)

        for query in (
            Query(text=text, now=START + timedelta(days=99), **within) for text in texts for within in filters
        ):
            assert evidence(hosted, query) == evidence(sqlite, query), query
        assert gather(hosted, Query(text="kiln", spaces=["absent"])) is None

        for store in (sqlite, hosted):
            put(store, ACCOUNT, [Memory(text="Not yet embedded", space="a", said_at=START)])
        query = Query(text="embedded", spaces=["a"])
        assert evidence(hosted, query) == evidence(sqlite, query)


@pytest.fixture(scope="module")
def crowded(postgres):
    """A store in which a stranger has most of the passages, and the texts of the account's two spaces."""
    url, texts = (
        postgres.new_database(),
        {"small": [f"s{n}" for n in range(60)], "large": [f"l{n}" for n in range(200)]},
    )
    with opened(url) as store:
        put(store, STRANGER, [Memory(text=f"t{n}", space="small") for n in range(700)])
        put(store, ACCOUNT, [Memory(text=text, space=space) for space in texts for text in texts[space]])
        embed(store)
        yield store, texts


@pytest.mark.parametrize("space", ["small", "large"])
@pytest.mark.parametrize("by_graph", [False, True])
def test_a_space_finds_its_own_nearest_neighbours_in_a_crowded_table(crowded, monkeypatch, space, by_graph):
    store, texts = crowded
    if by_graph:
        monkeypatch.setattr(gathering, "EXACT_UP_TO", 0)
        monkeypatch.setattr(gathering, "WALKED", min(gathering.WALKED, len(texts[space]) - 5))
        monkeypatch.setattr(gathering.Gathering, "_first", lambda *_: [])  # Nothing to fall back on.

    for question in (f"question{n}" for n in range(10)):
        pool = gather(store, Query(text=question, spaces=[space]))

        found = {excerpt.text for excerpt in store.index.excerpts(pool.numbers.tolist()).values()}
        nearest = sorted(texts[space], key=lambda text: -vector_of(text) @ vector_of(question))
        assert set(nearest[:10]) <= found <= set(nearest)
        assert len(found) == DEPTH


def test_a_walk_of_the_graph_that_gives_up_falls_back_on_comparing_every_passage(crowded, monkeypatch):
    store, _ = crowded
    query = Query(text="question", spaces=["small"])
    exact = gather(store, query).numbers.tolist()
    monkeypatch.setattr(gathering, "EXACT_UP_TO", 0)
    monkeypatch.setattr(gathering, "WALKED", DEPTH)

    with store._database.read() as db, db.transaction():
        db.run("SET LOCAL hnsw.ef_search = 20")
        db.run("SET LOCAL hnsw.max_scan_tuples = 1")
        pool = gathering.Gathering(db, ACCOUNT, Visibility.of(query)).pool(
            read(query.text, START), vector_of(query.text)
        )

    assert pool.numbers.tolist() == exact


def test_replicas_share_the_backlog_and_take_over_what_one_of_them_dropped(postgres):
    url = postgres.new_database()
    with opened(url) as store, ThreadPoolExecutor(4) as pool:
        put(store, ACCOUNT, [Memory(id=f"m{n}", text=f"kiln {n}") for n in range(40)])

        batches = list(pool.map(store.index.unembedded, [10] * 4))
        assert sorted(text for batch in batches for text in batch.values()) == sorted(f"kiln {n}" for n in range(40))
        assert store.index.unembedded(10) == {}

        with store.transaction(ACCOUNT) as transaction:
            transaction.erase(["m0"], ["default"])
        run_sql(url, "UPDATE satchel.unembedded SET leased_until = now()")
        embed(store)
        assert store.index.backlog(ACCOUNT) == 0
        for late in batches:
            store.index.save_vectors(list(late), np.stack([vector_of(text) for text in late.values()]))
        assert run_sql(url, "SELECT count(*) FROM satchel.vectors") == [(39,)]


def test_the_longest_question_may_be_asked_of_the_most_spaces(postgres):
    spaces = [f"s{n}" for n in range(MAX_SPACES)]
    with opened(postgres.new_database()) as store:
        put(store, ACCOUNT, [Memory(text="kiln", space=space) for space in spaces])

        assert gather(store, Query(text=" ".join(WORDS), spaces=spaces)).frequencies[0] == MAX_SPACES


def test_a_dump_restores_to_the_same_keys_and_search(postgres, tmp_path):
    original, restored, query = postgres.new_database(), postgres.new_database(), Query(text="kiln")
    with opened(original) as store:
        put(store, ACCOUNT, [Memory(text="The kiln fires on Thursdays")])
        embed(store)
        before = store.accounts.keys(), gather(store, query).vectors.tolist()

    dump = tmp_path / "satchel.dump"
    subprocess.run(
        [postgres.programs / "pg_dump", "--format=custom", "--schema=satchel", f"--file={dump}", original], check=True
    )
    run_sql(restored, "CREATE EXTENSION vector")
    subprocess.run([postgres.programs / "pg_restore", "--no-owner", f"--dbname={restored}", dump], check=True)

    with closing(open_store(restored, create=False)) as store:
        assert (store.accounts.keys(), gather(store, query).vectors.tolist()) == before
        put(store, ACCOUNT, [Memory(text="The kiln is new")])
        assert gather(store, query).total == 2
