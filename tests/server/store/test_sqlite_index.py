import random
import struct
from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np

from satchel.models import Memory, Origin, Query
from satchel.visibility import Visibility
from satchel_server import keys
from satchel_server.index.passages import checksum
from satchel_server.ranking.question import read
from satchel_server.store import open_store

ACCOUNT = 1
WORDS = ["kiln", "loom", "boat", "tent", "piano", "router", "glaze", "shed"]
START = datetime(2025, 1, 1, tzinfo=UTC)


def opened(folder):
    store = open_store(str(folder / "memory.db"))
    store.accounts.add_key("first", keys.digest(keys.mint()))
    return closing(store)


def embed_backlog(store, limit=1000):
    texts = store.index.unembedded(limit)
    vectors = np.array([np.random.default_rng(number).standard_normal(16) / 4 for number in texts])
    store.index.save_vectors(list(texts), vectors)
    return dict(zip(texts.values(), vectors, strict=True))


def gathered(store, text):
    query = Query(text=text, purpose="recall", spaces=["a", "b"])
    pool = store.index.gather(ACCOUNT, Visibility.of(query), read(text, START), np.ones(16, dtype=np.float32) / 4)
    return pool and {name: np.asarray(values).tolist() for name, values in vars(pool).items()}


def test_an_index_that_followed_every_change_equals_one_read_afresh(tmp_path):
    chance, stored = random.Random(1), []
    with opened(tmp_path) as store:
        for _ in range(150):
            with store.transaction(ACCOUNT) as transaction:
                step = chance.random()
                if step < 0.7 or not stored:
                    memory = Memory(
                        text=" ".join(chance.choices(WORDS, k=chance.choice([2, 3, 200]))),
                        type="episode",
                        space=chance.choice("ab"),
                        origin=Origin(kind="turn", session=chance.choice(["one", "two", None])),
                        said_at=START + timedelta(minutes=chance.randrange(100)),
                    )
                    transaction.insert(memory)
                    stored.append(memory)
                elif step < 0.85:
                    change = chance.choice([{"status": "archived"}, {"text": chance.choice(WORDS)}])
                    transaction.overwrite(chance.choice(stored).model_copy(update=change))
                else:
                    transaction.erase([stored.pop(chance.randrange(len(stored))).id], ["a", "b"])
            embed_backlog(store, chance.randrange(4))
            if chance.random() < 0.5:
                gathered(store, "kiln")

        with opened(tmp_path) as fresh:
            for text in ("kiln", "loom boat"):
                assert gathered(store, text)["total"] > 50
                assert gathered(store, text) == gathered(fresh, text)


def test_forgetting_takes_the_vector_and_the_terms_off_the_disk(tmp_path):
    secret = Memory(text="zebrafrost", space="a")
    with opened(tmp_path) as store, store.transaction(ACCOUNT) as transaction:
        for memory in (secret, *(Memory(text=f"kiln {number}", space="a") for number in range(200))):
            transaction.insert(memory)
    with opened(tmp_path) as store:
        traces = [embed_backlog(store)["zebrafrost"].astype("<f2").tobytes(), struct.pack("<I", checksum("zebrafrost"))]
    assert all(trace in (tmp_path / "memory.db").read_bytes() for trace in traces)

    with opened(tmp_path) as store:
        assert gathered(store, "zebrafrost")["frequencies"] == [1]
        with store.transaction(ACCOUNT) as transaction:
            transaction.erase([secret.id], ["a"])
        assert gathered(store, "zebrafrost")["frequencies"] == [0]

    assert not any(trace in path.read_bytes() for trace in traces for path in tmp_path.iterdir())
