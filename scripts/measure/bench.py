"""Time Satchel through Hermes's memory manager, each figure against a floor taken in the same run.

Exits with 1 if a target is missed. Nothing else should be running on the machine.
"""

import argparse
import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import islice
from statistics import median

import httpx
import numpy as np
import psutil

from measure import homes
from measure.filling import ACCOUNT, Filler
from measure.report import Report
from measure.stopwatch import milliseconds, prefetch
from satchel import internal, wire
from satchel.models import Query
from satchel.visibility import Visibility
from satchel_hermes.home.config import load_config
from satchel_hermes.home.paths import Home
from satchel_hermes.service.private_service import PrivateService
from satchel_server.embedding.embedder import OnnxEmbedder
from satchel_server.highlights import sentences
from satchel_server.index.base import Lookup
from satchel_server.store import open_store

SMALL, MEDIUM, LARGE = SIZES = (1_000, 10_000, 100_000)
PEERS = {"mem0-library": 3, "mnemosyne-provider": 5}  # How many times slower each must be.
SPACE = "bench"
PROMPTS = 200
IMPORTED = 2_000
STARTS = 5
IDLE_SECONDS = 5
DEADLINE_SECONDS = 3
LOAD_MODEL = "import satchel_server.embedding.embedder as e; e.OnnxEmbedder().embed_query('Is the model ready?')"


class Installed:
    """A home whose private service holds `size` passages in the owner's space."""

    def __init__(self, folder, corpus, size):
        self.home = Home(folder)
        self.corpus = corpus
        self.size = size
        self.config = load_config(self.home)
        self.service = PrivateService(self.home)

    def client(self):
        return self.config.client(self.service.url())

    def process(self):
        return psutil.Process(json.loads((self.home.state / "service.json").read_bytes())["pid"])


@contextmanager
def installed_with(size):
    filler = Filler(OnnxEmbedder())
    with homes.home_with(
        "satchel", ("--local", "--space", SPACE), lambda home: filler.copy_sqlite(size, SPACE, Home(home).state)
    ) as folder:
        homes.satchel("repair")  # Or the service would make its daily check of the database in mid-run.
        yield Installed(folder, filler.corpus, size)


def time_start(report, installed):
    """Returns the time of the first recall. The floor is to start Python, load the model and embed one question."""
    runs, floors, size = [], [], installed.size
    for question in installed.corpus.questions(STARTS):
        installed.service.stop()
        floors.append(milliseconds(subprocess.check_call, [sys.executable, "-c", LOAD_MODEL]))
        runs.append(json.loads(subprocess.check_output([sys.executable, "-m", "measure.stopwatch", question])))
    recalls = [run["recall"] for run in runs]
    report.add(f"{size:,}: first recall, service stopped", "seconds", max(recalls) / 1000, most=DEADLINE_SECONDS)
    report.add(f"{size:,}: first recalls without notes", f"of {STARTS}", sum(not run["found"] for run in runs), most=0)
    report.ratio(f"{size:,}: first recall, against the model", median(recalls), median(floors), most=1.5)
    report.add(f"{size:,}: load and initialize the plugin", "ms", median(run["load"] for run in runs), most=100)
    return median(recalls)


def time_recall(report, installed, manager):
    """The floor is taken between recalls, so that both meet the same machine. It scans at most `LARGE` vectors."""
    corpus, size = installed.corpus, installed.size
    matrix = np.random.default_rng(0).standard_normal((min(size, LARGE), corpus.embedder.dimension), dtype=np.float32)
    floors, recalls = [], []
    with httpx.Client(base_url=installed.service.url(), trust_env=False) as http:
        for prompt in corpus.questions(PROMPTS):
            scan = milliseconds(lambda text: matrix @ corpus.embedder.embed_query(text), prompt)
            floors.append(scan + milliseconds(http.get, "/health"))
            recalls.append(prefetch(manager, prompt))
    _percentiles(report, f"{size:,}: prefetch", recalls, median(floors), 2.5 if size <= MEDIUM else 3)
    report.add(f"{size:,}: recalls with notes", "share", np.mean([found for _, found in recalls]), least=0.95)

    with installed.client() as client:
        client.capture(corpus.turns(IMPORTED, SPACE))
        busy = []
        while not busy or (len(busy) < PROMPTS and client.check().indexing):
            busy += [prefetch(manager, prompt) for prompt in corpus.questions(10)]
        _percentiles(report, f"{size:,}: prefetch during an import", busy, median(floors), 3)
        _await_indexing(client)


def _percentiles(report, name, recalls, floor, most):
    times = [spent for spent, _ in recalls]
    report.ratio(f"{name}, p50", np.percentile(times, 50), floor, most=most)
    report.ratio(f"{name}, p95", np.percentile(times, 95), floor, most=5)


def _await_indexing(client):
    while client.check().indexing:
        time.sleep(0.1)


def time_looking(installed):
    """The times of what a person does to look at their memory. `status` is the whole command."""
    brief = wire.BriefRequest(spaces=[SPACE], own_spaces=[SPACE], max_chars=1200, now=datetime.now(UTC))
    with installed.client() as client:
        calls = {
            "forget preview, a rare word": lambda: client.preview_forget("zyxtrel", spaces=[SPACE]),
            "forget preview, a common word": lambda: client.preview_forget("see", spaces=[SPACE]),
            "list": lambda: list(islice(client.list(spaces=[SPACE]), 20)),
            "the brief": lambda: internal.recall(client, wire.RecallRequest(brief=brief)),
        }
        found = {name: median(milliseconds(call) for _ in range(15)) for name, call in calls.items()}
    return found | {"status": median(milliseconds(homes.satchel, "status") for _ in range(3))}


def measure_nearest(report, installed):
    """The share of each question's ten nearest passages, by exact arithmetic, that are among its candidates."""
    path, corpus = installed.home.state / "memory.db", installed.corpus
    queries = corpus.embedder.embed_passages(corpus.questions(100))
    best, numbers = np.zeros((len(queries), 0)), np.zeros((len(queries), 0), dtype=int)
    with closing(sqlite3.connect(path)) as db:
        rows = db.execute("SELECT passage, content FROM passages JOIN cells ON cell = vector")
        while batch := rows.fetchmany(20_000):
            passages, packed = zip(*batch, strict=True)
            vectors = np.frombuffer(b"".join(packed), "<f2").reshape(len(batch), -1).astype(np.float32)
            best = np.hstack([best, queries @ vectors.T])
            numbers = np.hstack([numbers, np.tile(passages, (len(queries), 1))])
            top = np.argpartition(best, -10)[:, -10:]
            best, numbers = np.take_along_axis(best, top, 1), np.take_along_axis(numbers, top, 1)
    visibility, no_words = Visibility.of(Query(text="any", spaces=[SPACE])), Lookup([], np.zeros(0), [])
    with closing(open_store(str(path))) as store:
        pools = (store.index.gather(ACCOUNT, visibility, no_words, query) for query in queries)
        found = np.mean([np.isin(exact, pool.numbers) for exact, pool in zip(numbers, pools, strict=True)])
    report.add(f"{installed.size:,}: of the exact top ten, found", f"{found:.3f}", found, least=0.97)


def time_indexing(report, installed):
    """The model alone embeds the same passages, and each sentence and clause of the user's, as the marker must."""
    turns = installed.corpus.turns(IMPORTED // 2, SPACE)
    said = [turn.user[start:stop] for turn in turns for start, stop in sentences.typed(turn.user)]
    texts = [text for turn in turns for text in (turn.user, turn.assistant)]
    with installed.client() as client:
        service = milliseconds(lambda: (client.capture(turns), _await_indexing(client)))
    clauses = [clause for sentence in said for clause in sentences.clauses(sentence)]
    model = milliseconds(installed.corpus.embedder.embed_passages, texts + said + clauses)
    rates = f"{1000 * len(texts) / service:.0f} / {1000 * len(texts) / model:.0f} passages a second"
    report.add("bulk indexing, against the model alone", rates, model / service, least=0.8)


def time_capture(report, installed, manager):
    provider, times, floors = manager.get_provider("satchel"), [], []
    with closing(sqlite3.connect(installed.home.state / "floor.db", isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE turns (user, assistant)")
        for number, turn in enumerate(installed.corpus.turns(PROMPTS), 1):
            manager.on_turn_start(number, turn.user)
            floors.append(milliseconds(db.execute, "INSERT INTO turns VALUES (?, ?)", (turn.user, turn.assistant)))
            time.sleep(0.03)
            times.append(milliseconds(provider.sync_turn, turn.user, turn.assistant, session_id="timed"))
            time.sleep(0.1)  # As between real turns, delivery and indexing are over before the next.
    report.ratio("sync_turn, against a durable insert", median(times), median(floors), most=2.5)


def measure_footprint(report, installed):
    """The system can take mapped pages back at any time, so they are not the service's own."""
    with installed.client() as client:
        _await_indexing(client)
    time.sleep(IDLE_SECONDS)  # The index is flushed once it is quiet.
    service, size = installed.process(), installed.size
    memory = service.memory_info()
    mapped = getattr(memory, "shared", 0)
    beside = f"MB, beside {mapped / 1e6:.0f} of mapped files"
    report.add(f"{size:,}: memory of the service", beside, (memory.rss - mapped) / 1e6, most=500)
    before = sum(service.cpu_times()[:2])
    time.sleep(IDLE_SECONDS)
    used = 100 * (sum(service.cpu_times()[:2]) - before) / IDLE_SECONDS
    report.add(f"{size:,}: CPU of the idle service", "% of a core", used, most=0.5)
    sizes = {path.name: path.stat().st_size / 1e6 for path in installed.home.state.glob("memory.db*")}
    index = sum(megabytes for name, megabytes in sizes.items() if "index" in name)
    report.add(f"{size:,}: disk", f"MB, with {index:.0f} of index files", sum(sizes.values()))


def time_satchel(size):
    """Whether a target was missed, and the times that a larger store is compared with."""
    report = Report()
    with installed_with(size) as installed:
        times = {"first recall": time_start(report, installed)}
        times |= time_looking(installed)
        manager = homes.start("satchel")
        time_recall(report, installed, manager)
        if size == SMALL:
            time_indexing(report, installed)
            time_capture(report, installed, manager)
        manager.shutdown_all()
        measure_footprint(report, installed)
        installed.service.stop()
        measure_nearest(report, installed)
    return report.missed, times


def time_peers():
    """All three hold the same messages, and take turns at each question."""
    report = Report()
    with installed_with(MEDIUM) as installed:
        corpus = installed.corpus
        managers, turns = {"satchel": homes.start("satchel")}, Filler(corpus.embedder).corpus.turns(MEDIUM)
        for name in PEERS:
            managers[name] = homes.start(name, corpus.vector)
            for turn in turns:
                managers[name].providers[0].sync_turn(turn.user, turn.assistant, session_id=turn.session)
        managers["satchel"].prefetch_all("Is the service awake?")
        times = [[prefetch(manager, prompt)[0] for manager in managers.values()] for prompt in corpus.questions(40)]
        for manager in managers.values():
            manager.shutdown_all()
    ours, *theirs = np.median(times, axis=0)
    for (name, least), spent in zip(PEERS.items(), theirs, strict=True):
        report.ratio(f"{MEDIUM:,}: {name} against Satchel, p50", spent, ours, least=least)
    return report.missed


def compare(report, size, times):
    for name, spent in times[size].items():
        smaller, most = (SMALL, 1.3) if name == "first recall" else (MEDIUM, 3)
        report.ratio(f"{size:,}: {name}, to {smaller:,}", spent, times[smaller][name], most=most)


def main():
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=SIZES, help="how many passages to store")
    parser.add_argument("--peers", action="store_true", help="also time Mem0 and Mnemosyne, which are slow to fill")
    options = parser.parse_args()
    report, times = Report(), {}
    compared_with = (SMALL, MEDIUM) if max(options.sizes, default=0) > MEDIUM else ()
    for size in sorted({*options.sizes, *compared_with}):
        missed, times[size] = homes.in_new_process(time_satchel, size)
        report.missed |= missed
        if size > MEDIUM:
            compare(report, size, times)
    if options.peers:
        report.missed |= homes.in_new_process(time_peers)
    return report.missed


if __name__ == "__main__":
    sys.exit(main())
