"""The search index in PostgreSQL, against SQLite's and against exact arithmetic."""

import random
import re
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from satchel.models import MAX_SPACES, Memory, Origin, Query
from satchel.subject import Subject
from satchel.text import fold
from satchel.visibility import Visibility
from satchel_server.embedding.embedder import unit
from satchel_server.index.base import DEPTH, Lookup, Period
from satchel_server.ranking.question import read
from satchel_server.store import open_store
from satchel_server.store.postgres.texts import PLAIN
from support.postgres import run_sql

ACCOUNT, STRANGER = 1, 2
START = datetime(2025, 1, 1, tzinfo=UTC)
WORDS = ["kiln", "loom", "boat", "tent", "piano", "router", "glaze", "shed", *(f"word{n}" for n in range(60))]


def opened(database, **options):
    store = open_store(database, **options)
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


def test_both_stores_add_the_passages_of_the_same_sources(postgres, tmp_path):
    visibility, no_words = Visibility.of(Query(text="any", spaces=["a"])), Lookup([], np.zeros(0), [])
    with opened(str(tmp_path / "memory.db")) as sqlite, opened(postgres.new_database()) as hosted:
        for store in (sqlite, hosted):
            put(store, STRANGER, [Memory(text="kiln", space="a")])
            put(store, ACCOUNT, [Memory(text=f"kiln {n}", space=space) for n, space in enumerate("aaba")])

            pool = store.index.gather(ACCOUNT, visibility, no_words, None, lambda: [1, 3, 4])

            assert pool.memories.tolist() == [3]


def in_topics(count, lean):
    """As real vectors do, they gather in topics, and share a direction as strongly as `lean` says."""
    chance = np.random.default_rng(0)
    topics = chance.standard_normal((30, 384)) + lean * chance.standard_normal(384)
    return unit(topics[chance.integers(30, size=count)] + chance.standard_normal((count, 384)))


@pytest.mark.parametrize("lean", [0, 2])
def test_a_scan_of_signs_finds_the_nearest_passages_of_its_own_space(postgres, lean):
    queries, stored = np.split(in_topics(1530, lean), [30])
    visibility, no_words = Visibility.of(Query(text="any")), Lookup([], np.zeros(0), [])
    with opened(postgres.new_database()) as store:
        put(store, ACCOUNT, [Memory(text=f"t{n}") for n in range(len(stored))])
        put(store, STRANGER, [Memory(text=f"t{n}") for n in range(len(queries))])
        store.index.save_vectors(range(1, 1531), np.concatenate([stored, queries]))

        found = [store.index.gather(ACCOUNT, visibility, no_words, query).numbers - 1 for query in queries]

    exact = np.argsort(-queries @ stored.T)[:, :10]
    assert np.mean([np.isin(best, rows) for best, rows in zip(exact, found, strict=True)]) >= 0.97
    assert {len(rows) for rows in found} == {DEPTH} and np.max(found) < len(stored)


def test_a_scan_is_not_misled_by_a_sample_that_is_all_near_the_query(postgres):
    query, *others = in_topics(301, 0)
    with opened(postgres.new_database()) as store:
        put(store, ACCOUNT, [Memory(text=f"t{n}", said_at=START + timedelta(days=n)) for n in range(600)])
        store.index.save_vectors(range(1, 601), np.array([query] * 300 + others))
        late = Period(START + timedelta(days=400), START + timedelta(days=600), "lately", relative=False)

        pool = store.index.gather(ACCOUNT, Visibility.of(Query(text="any")), Lookup([], np.zeros(0), [late]), query)

    assert set(401 + np.argsort(-np.array(others[100:]) @ query)[:10]) <= set(pool.numbers)


def test_more_searches_than_connections_all_finish(postgres):
    with opened(postgres.new_database(), connections=1) as store, ThreadPoolExecutor(4) as pool:
        put(store, ACCOUNT, [Memory(text="kiln")])
        query = Query(text="kiln")

        def search(_):
            lookup = read(query.text, query.now)
            return store.index.gather(ACCOUNT, Visibility.of(query), lookup, None, lambda: list(store.by_number([1])))

        assert [found.total for found in pool.map(search, range(20))] == [1] * 20


def test_the_counts_follow_every_write_and_keep_no_trace_of_an_erased_account(postgres):
    url = postgres.new_database()
    counted = "SELECT account, space, type, active, count(*) FROM satchel.passages GROUP BY 1, 2, 3, 4"
    with opened(url) as store:
        live_a_history(store)
        assert sorted(run_sql(url, "TABLE satchel.passage_counts")) == sorted(run_sql(url, counted))

        store.erase_account(ACCOUNT)

    assert run_sql(url, "SELECT DISTINCT account FROM satchel.passage_counts") == [(STRANGER,)]


def test_only_texts_that_cannot_mention_a_subject_stay_in_the_database(postgres):
    mentioning = ["CAFES", "a café", "\uff43\uff41\uff46\uff45", "ca\xadfe", "the cafe\u2019s door \U0001f600"]
    with opened(postgres.new_database()) as store:
        put(store, ACCOUNT, [Memory(text=text) for text in (*mentioning, "a kiln", "it\u2019s a kiln \U0001f600")])

        sent = [text for *_, text in store.texts(ACCOUNT, Query(text="cafe"), Subject("cafe"))]

    assert sorted(sent) == sorted(mentioning)


def test_folding_a_plain_character_neither_makes_a_letter_nor_joins_two():
    plain = re.findall(f"[{PLAIN}]", "".join(map(chr, range(128, 0x20000))))

    assert len(plain) > 1000
    assert [each for each in plain if not re.fullmatch(r"a[^a-z0-9]+b", fold(f"a{each}b"))] == []
    assert [each for each in plain if fold(each) != each and any(map(str.isalnum, fold(each)))] == []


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
