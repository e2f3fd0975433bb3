"""Stores of any size from the corpus, filled without the model. They are kept under `.cache/bench` for the next run."""

import hashlib
import pickle
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from measure import corpus as corpus_module
from measure.corpus import Corpus
from satchel import Turn
from satchel_server.classifiers import data
from satchel_server.embedding.embedder import unit
from satchel_server.highlights import marker
from satchel_server.highlights.marking import Marking
from satchel_server.index import terms
from satchel_server.index.loaded_model import identify
from satchel_server.ranking.classifying import ClassifierSource
from satchel_server.store import open_store
from satchel_server.store.highlights import COLUMNS
from satchel_server.store.sql.rows import to_micros
from satchel_server.store.sqlite.schema import MIGRATIONS

ACCOUNT = 1
CACHE = Path(__file__).parents[2] / ".cache" / "bench"

_AT_ONCE = 10_000


class Filler:
    """The marker reads each sentence of the stock once, and its highlights are repeated wherever that is said."""

    def __init__(self, embedder):
        recipe = Path(corpus_module.__file__).read_text(encoding="utf-8")
        kept = CACHE / f"stock-{_digest(recipe, data.version(), marker.VERSION, COLUMNS)}.pickle"
        if not kept.exists():
            corpus = Corpus(embedder)
            CACHE.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(pickle.dumps((corpus.stock_vectors, _highlights_of_stock(corpus))))
        vectors, self._highlights = pickle.loads(kept.read_bytes())
        self._version = _digest(kept.name, MIGRATIONS, terms.VERSION)
        self.corpus = Corpus(embedder, vectors)

    def copy_sqlite(self, size, space, folder):
        """Put a `memory.db` of this many passages, and its index, into a folder."""
        kept = CACHE / f"{size}-{_digest(self._version, space)}"
        if not kept.exists():
            for old in CACHE.glob(f"{size}-*"):
                shutil.rmtree(old)
            draft = kept.with_suffix(".draft")
            with closing(open_store(str(draft / "memory.db"))) as store:
                self.fill(store, size, space)
            draft.rename(kept)
        else:
            self.corpus.skip(size)
            with closing(open_store(str(kept / "memory.db"))) as store:
                list(store.index.upkeep())  # The index files may be of an earlier version.
        shutil.copytree(kept, folder, dirs_exist_ok=True)

    def fill(self, store, size, space):
        embedder = self.corpus.embedder
        store.accounts.add_key("private", b"")
        store.index.adopt(identify(embedder))
        Marking(store, ClassifierSource(store.rebuilding)).mark_batch(embedder)  # Records the marker's version.
        store.rebuilding.require_terms(terms.VERSION)
        store.rebuilding.reach_in_terms(None)
        for start in range(0, size, _AT_ONCE):
            with store.transaction(ACCOUNT) as transaction:
                for turn in self.corpus.turns(min(_AT_ONCE, size - start), space):
                    for memory in turn.memories():
                        transaction.insert(memory)
            while texts := store.index.unembedded(_AT_ONCE):
                store.index.save_vectors(list(texts), np.array([self.corpus.vector(text) for text in texts.values()]))
            while batch := store.rebuilding.unmarked(_AT_ONCE):
                with store.transaction(ACCOUNT) as transaction:
                    for waiting in batch:
                        transaction.mark(waiting, list(self._highlights_in(waiting)))
            list(store.index.upkeep())
        list(store.index.upkeep())

    def _highlights_in(self, waiting):
        memory, start = waiting.memory, 0
        said_at = to_micros(memory.said_at)
        for line in memory.text.splitlines() if memory.origin.role == "user" else ():
            for each in self._highlights.get(line, ()):
                vector = unit(np.frombuffer(each.vector, "<f2") + 0.2 * self.corpus.difference(memory.text))
                yield replace(
                    each,
                    memory=waiting.number,
                    start=start + each.start,
                    said_at=said_at,
                    session=memory.origin.session,
                    due=each.due and each.due - each.said_at + said_at,
                    since=each.since and said_at - 300 * 10**6,
                    vector=vector.astype("<f2").tobytes(),
                )
            start += len(line) + 1


def _highlights_of_stock(corpus):
    """None is stored, so none replaces another."""
    with TemporaryDirectory() as folder, closing(open_store(f"{folder}/memory.db")) as store:
        store.accounts.add_key("private", b"")
        with store.transaction(ACCOUNT) as transaction:
            for text in ("Hello", *corpus.stock):
                (memory,) = Turn(user=text, assistant="", session="chat").memories()
                transaction.insert(memory)
        built_in = marker.Marker(store, corpus.embedder, ClassifierSource(store.rebuilding).of(corpus.embedder))
        return {each.memory.text: built_in.highlights(each) for each in store.rebuilding.unmarked(len(corpus.stock))}


def _digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:10]
