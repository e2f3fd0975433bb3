"""Time Satchel through Hermes's memory manager, each figure against a floor taken in the same run.

Exits with 1 if a target is missed. Nothing else should be running on the machine.
"""

import argparse
import json
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing

import httpx
import numpy as np
import psutil

from measure import homes
from measure.corpus import Corpus
from measure.stopwatch import milliseconds, prefetch
from satchel_hermes.home.config import load_config
from satchel_hermes.home.paths import Home
from satchel_hermes.service.private_service import PrivateService
from satchel_server import keys
from satchel_server.embedding.embedder import OnnxEmbedder
from satchel_server.highlights.marking import Marking
from satchel_server.index.loaded_model import identify
from satchel_server.ranking.classifying import ClassifierSource
from satchel_server.store import open_store

SIZES = (1_000, 10_000, 100_000)
PEERS = ("mem0-library", "mnemosyne-provider")
PEER_SIZE = 10_000
PROMPTS = 200
IMPORTED = 3_000
IDLE_SECONDS = 5


class Report:
    def __init__(self):
        self.missed = False

    def add(self, name, detail, value, *, most=np.inf, least=-np.inf):
        held = least <= value <= most
        self.missed |= not held
        target = f"at most {most:g}" if most < np.inf else f"at least {least:g}"
        print(f"{name:<52}{detail:<34}{value:>8.2f}  {target:<14}{'' if held else 'MISSED'}", flush=True)

    def ratio(self, name, ms, floor_ms, **target):
        self.add(name, f"{ms:.2f} ms / {floor_ms:.2f} ms", ms / floor_ms, **target)


class Installed:
    """A home whose private service holds `size` passages in the owner's space."""

    def __init__(self, folder, corpus, size):
        self.home = Home(folder)
        self.config = load_config(self.home)
        self.space = self.config.settings.space
        self.service = PrivateService(self.home)
        self.service.stop()
        with closing(open_store(str(self.home.state / "memory.db"))) as store:
            account = store.accounts.authenticate(keys.digest(self.config.api_key)).account
            with store.transaction(account) as transaction:
                for turn in corpus.turns(size, self.space):
                    for memory in turn.memories():
                        transaction.insert(memory)
            store.index.adopt(identify(corpus.embedder))
            embedder, marking = corpus.quick_embedder(), Marking(store, ClassifierSource(store.rebuilding))
            while texts := store.index.unembedded(5000):
                store.index.save_vectors(list(texts), embedder.embed_passages(list(texts.values())))
            while marking.mark_batch(embedder):
                pass

    def process(self):
        return psutil.Process(json.loads((self.home.state / "service.json").read_bytes())["pid"])


def time_start(report, installed, corpus, size):
    command = [sys.executable, "-m", "measure.stopwatch", *corpus.questions(1)]
    runs = []
    for _ in range(5):
        installed.service.stop()
        runs.append(json.loads(subprocess.check_output(command)))
    report.add(f"{size:,}: first recall, service stopped", "seconds", max(r["recall"] for r in runs) / 1000, most=3)
    report.add(f"{size:,}: load and initialize the plugin", "ms", statistics.median(r["load"] for r in runs), most=100)


def time_recall(report, installed, manager, embedder, corpus, size):
    """The floor is taken between recalls, so that both meet the same machine."""
    matrix = np.random.default_rng(0).standard_normal((size, embedder.dimension), dtype=np.float32)
    floors, times = [], []
    with httpx.Client(base_url=installed.service.url(), trust_env=False) as http:
        for prompt in corpus.questions(PROMPTS):
            scan = milliseconds(lambda text: matrix @ embedder.embed_query(text), prompt)
            floors.append(scan + milliseconds(http.get, "/health"))
            times.append(prefetch(manager, prompt))
    floor = statistics.median(floors)
    _percentiles(report, f"{size:,}: prefetch", times, floor)

    with installed.config.client(installed.service.url()) as client:
        client.capture(corpus.turns(IMPORTED, installed.space))
        busy = []
        while len(busy) < PROMPTS and client.check().indexing:
            busy += [prefetch(manager, prompt) for prompt in corpus.questions(10)]
        _percentiles(report, f"{size:,}: prefetch during an import", busy, floor)
        _await_indexing(client)


def _percentiles(report, name, times, floor):
    report.ratio(f"{name}, p50", np.percentile(times, 50), floor, most=3)
    report.ratio(f"{name}, p95", np.percentile(times, 95), floor, most=5)


def _await_indexing(client):
    while client.check().indexing:
        time.sleep(0.05)


def time_indexing(report, installed, embedder, corpus):
    turns = corpus.turns(IMPORTED, installed.space)
    texts = [text for turn in turns for text in (turn.user, turn.assistant)]
    with installed.config.client(installed.service.url()) as client:
        service = milliseconds(lambda: (client.capture(turns), _await_indexing(client)))
    model = milliseconds(embedder.embed_passages, texts)
    rates = f"{1000 * len(texts) / service:.0f} / {1000 * len(texts) / model:.0f} passages a second"
    report.add("bulk indexing, against the model alone", rates, model / service, least=0.8)


def time_capture(report, installed, manager, corpus):
    provider, times, floors = manager.get_provider("satchel"), [], []
    with closing(sqlite3.connect(installed.home.state / "floor.db", isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE turns (user, assistant)")
        for turn in corpus.turns(PROMPTS):
            floors.append(milliseconds(db.execute, "INSERT INTO turns VALUES (?, ?)", (turn.user, turn.assistant)))
            time.sleep(0.03)
            times.append(milliseconds(provider.sync_turn, turn.user, turn.assistant, session_id="timed"))
            time.sleep(0.03)  # As between real turns, delivery is over before the next.
    report.ratio("sync_turn, against a durable insert", statistics.median(times), statistics.median(floors), most=2)


def measure_footprint(report, installed, size):
    service = installed.process()
    report.add(f"{size:,}: memory of the service", "MB", service.memory_info().rss / 1e6, most=500)
    time.sleep(1)
    before = sum(service.cpu_times()[:2])
    time.sleep(IDLE_SECONDS)
    used = 100 * (sum(service.cpu_times()[:2]) - before) / IDLE_SECONDS
    report.add(f"{size:,}: CPU of the idle service", "% of a core", used, most=0.5)


def time_satchel(size):
    report, embedder = Report(), OnnxEmbedder()
    corpus = Corpus(embedder)
    with homes.home_with("satchel") as folder:
        installed = Installed(folder, corpus, size)
        time_start(report, installed, corpus, size)
        manager = homes.start("satchel")
        time_recall(report, installed, manager, embedder, corpus, size)
        if size == SIZES[0]:
            time_indexing(report, installed, embedder, corpus)
            time_capture(report, installed, manager, corpus)
        manager.shutdown_all()
        measure_footprint(report, installed, size)
    return report.missed


def time_peers():
    """All three hold the same messages, and take turns at each question."""
    report, embedder = Report(), OnnxEmbedder()
    with homes.home_with("satchel") as folder:
        Installed(folder, corpus := Corpus(embedder), PEER_SIZE)
        managers, turns = {"satchel": homes.start("satchel")}, Corpus(embedder).turns(PEER_SIZE)
        for name in PEERS:
            managers[name] = homes.start(name, corpus.vector)
            for turn in turns:
                managers[name].providers[0].sync_turn(turn.user, turn.assistant, session_id=turn.session)
        managers["satchel"].prefetch_all("Is the service awake?")
        times = [[prefetch(manager, prompt) for manager in managers.values()] for prompt in corpus.questions(40)]
        for manager in managers.values():
            manager.shutdown_all()
    ours, *theirs = np.median(times, axis=0)
    for name, median in zip(PEERS, theirs, strict=True):
        report.ratio(f"{PEER_SIZE:,}: {name} against Satchel, p50", median, ours, least=3)
    return report.missed


def main():
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=SIZES, help="how many passages to store")
    parser.add_argument("--peers", action="store_true", help="also time Mem0 and Mnemosyne, which are slow to fill")
    options = parser.parse_args()
    missed = [homes.in_new_process(time_satchel, size) for size in options.sizes]
    if options.peers:
        missed.append(homes.in_new_process(time_peers))
    return any(missed)


if __name__ == "__main__":
    sys.exit(main())
