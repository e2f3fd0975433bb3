"""Measure the service on PostgreSQL: a recall beside SQLite's, what a person looks at, and writes.

It starts a PostgreSQL of its own, as the tests do. Requests go through the SDK, HTTP and the real model. Recalls take
turns between the databases, so that all meet the same load on the machine.
"""

import argparse
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np

from measure.filling import ACCOUNT, Filler
from measure.growing import grow
from measure.report import Report
from measure.stopwatch import milliseconds
from satchel import internal, wire
from satchel.models import MAX_BATCH, Query
from satchel_server.embedding.embedder import OnnxEmbedder
from satchel_server.index.base import DEPTH
from satchel_server.store import open_store
from satchel_server.store.postgres.conditions import Condition
from satchel_server.store.postgres.gathering import VECTORS
from satchel_server.store.postgres.nearest import Part, nearest
from support.postgres import Postgres, run_sql
from support.service import ServiceProcess, wait_until_indexed, without_model

SPACE = "default"
PARTS = ("recall", "looking", "writes")
WRITERS = 4
WRITE_SECONDS = 6
_NO_RATE_LIMIT = {"SATCHEL_RATE_LIMIT": "0"}
_BRIEF = wire.BriefRequest(spaces=[SPACE], own_spaces=[SPACE], max_chars=1200)


def fill(server, filler, size, times):
    """The URL of a database for each size: `size`, and that many `times` over."""
    urls = {size: server.new_database()}
    with closing(open_store(urls[size])) as store:
        filler.fill(store, size, SPACE)
    if times > 1:
        original = urls[size].rpartition("/")[2]
        run_sql(server.url(), f"CREATE DATABASE grown TEMPLATE {original}")
        urls[size * times] = server.url("grown")
        grow(server.url("grown"), times)
    for url in urls.values():
        run_sql(url, "VACUUM ANALYZE")
    return urls


def recall(client, question):
    """As the first message of a chat asks, with the brief."""
    query = Query(text=question, spaces=[SPACE], purpose="recall", limit=50, max_chars=4000, skip_session="new")
    return internal.recall(client, wire.RecallRequest(query=query, own_spaces=[SPACE], brief=_BRIEF))


def time_recalls(report, sqlite, hosted, questions):
    """`hosted` has a client for each size, and `sqlite` has the smallest. The first fifth of the questions warm up."""
    clients = [sqlite, *hosted.values()]
    times = [[milliseconds(recall, client, question) for client in clients] for question in questions]
    floors, *spent = np.percentile(times[len(times) // 5 :], [50, 95], axis=0).T
    for size, (p50, p95) in zip(hosted, spent, strict=True):
        target = {"most": 2} if size == min(hosted) else {}
        report.ratio(f"{size:,}: recall / SQLite's at {min(hosted):,}, p50", p50, floors[0], **target)
        report.ratio(f"{size:,}: recall / SQLite's at {min(hosted):,}, p95", p95, floors[1])
        with_notes = [bool(recall(hosted[size], question).matches) for question in questions[:20]]
        report.add(f"{size:,}: recalls with notes", "share", np.mean(with_notes), least=0.95)


def measure_nearest(report, size, url, queries):
    """The share of the exact ten nearest passages that the scan returns. The truth comes from NumPy."""
    with closing(open_store(url)) as store, store._database.read() as db:
        numbers, packed = zip(*db.run("SELECT passage, halfvec_send(vector) FROM vectors"), strict=True)
        vectors = np.frombuffer(b"".join(packed), ">f2").reshape(len(numbers), -1)[:, 2:].astype(np.float32)
        exact = np.array(numbers)[np.argpartition(queries @ vectors.T, -10)[:, -10:]]
        own = Condition("account = ? AND space = ?", (ACCOUNT, SPACE))
        parts = [Part(Condition("NOT essay"), DEPTH)]
        found = [nearest(db, VECTORS, own, parts, query, size=size)[0] for query in queries]
    shares = [np.isin(best, candidates).mean() for best, candidates in zip(exact, found, strict=True)]
    report.add(f"{size:,}: of the exact top ten, found", "share", np.mean(shares), least=0.97)


def time_looking(report, size, client, url):
    about = wire.HighlightsRequest(spaces=[SPACE], now=datetime.now(UTC))
    calls = {
        "list": lambda: list(islice(client.list(spaces=[SPACE]), 20)),
        "the brief": lambda: internal.recall(client, wire.RecallRequest(brief=_BRIEF)),
        "about": lambda: internal.highlights(client, about),
        "forget preview, a rare word": lambda: client.preview_forget("zyxtrel", spaces=[SPACE]),
        "forget preview, a common word": lambda: client.preview_forget("see", spaces=[SPACE]),
    }
    for name, call in calls.items():
        report.add(f"{size:,}: {name}", "ms", median(milliseconds(call) for _ in range(5)))
    ((used,),) = run_sql(url, "SELECT pg_database_size(current_database())")
    report.add(f"{size:,}: the database", "MB", used / 1e6)


def write_rate(clients, corpus, messages_a_request):
    """Acknowledged messages a second, from clients that each have an account."""
    stock = _messages(corpus, 6000, SPACE)

    def write(client):
        sent = 0
        while time.perf_counter() < began + WRITE_SECONDS and sent < len(stock):
            sent += len(client.store_many(stock[sent : sent + messages_a_request]))
        return sent

    began = time.perf_counter()
    with ThreadPoolExecutor(len(clients)) as pool:
        return sum(pool.map(write, clients)) / (time.perf_counter() - began)


def time_writes_during_import(report, importer, chat, corpus):
    """Both clients have the same account. A turn may wait for the batch that is being written, but for no other."""
    batches = [_messages(corpus, MAX_BATCH, "imported") for _ in range(20)]
    waits = []
    with ThreadPoolExecutor(1) as pool:
        importing = pool.submit(lambda: [milliseconds(importer.store_many, batch) for batch in batches])
        while not importing.done():
            waits.append(milliseconds(chat.store_many, _messages(corpus, 2, "chat")))
    report.ratio("slowest turn / slowest batch of an import", max(waits), max(importing.result()), most=1.1)


def time_writes(report, folder, url, corpus):
    # Without a model, since embedding follows the acknowledgement and would only compete for the processor.
    with ServiceProcess(folder, database=url, env=_NO_RATE_LIMIT | without_model(folder)) as service:
        for name, messages in (("by the turn", 2), ("in batches", MAX_BATCH)):
            clients = [_client(service) for _ in range(WRITERS)]
            report.add(f"writes, {name}", "messages a second", write_rate(clients, corpus, messages))
        time_writes_during_import(report, _client(service, "private"), _client(service, "private"), corpus)


def measure(report, folder, urls, corpus, parts, recalls):
    """`folder` holds the SQLite database, which has the smallest of the sizes in `urls`."""
    with ExitStack() as running:

        def client_of(name, database):
            service = running.enter_context(ServiceProcess(folder / name, database=database, env=_NO_RATE_LIMIT))
            wait_until_indexed(client := _client(service, "private"))
            return client

        hosted = {size: client_of(str(size), url) for size, url in urls.items()}
        if "recall" in parts:
            time_recalls(report, client_of("sqlite", folder / "memory.db"), hosted, corpus.questions(recalls))
            queries = corpus.embedder.embed_passages(corpus.questions(100))
            for size, url in urls.items():
                measure_nearest(report, size, url, queries)
        if "looking" in parts:
            for size, url in urls.items():
                time_looking(report, size, hosted[size], url)
    if "writes" in parts:
        time_writes(report, folder / "writes", urls[max(urls)], corpus)


def _client(service, account=None):
    client = service.client(service.new_key(account), retries=0, deadline=60)
    client.check()
    return client


def _messages(corpus, count, space):
    return [memory for turn in corpus.turns(count, space) for memory in turn.memories()]


def main():
    parser = argparse.ArgumentParser("scripts/bench-hosting", description=__doc__)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS, help="the parts to measure")
    parser.add_argument("--size", type=int, default=30_000, help="the passages of one space, in both databases")
    parser.add_argument("--times", type=int, default=10, help="also measure a space this many times as large")
    parser.add_argument("--recalls", type=int, default=250, help="how many to make of each database")
    options = parser.parse_args()
    report, embedder = Report(), OnnxEmbedder()
    with Postgres(shared_buffers="2GB", max_wal_size="4GB") as server, tempfile.TemporaryDirectory() as folder:
        print("Filling the databases takes a few minutes.", file=sys.stderr)
        if "recall" in options.only:
            Filler(embedder).copy_sqlite(options.size, SPACE, folder)
        filler = Filler(embedder)  # A new one tells the same history.
        urls = fill(server, filler, options.size, options.times)
        measure(report, Path(folder), urls, filler.corpus, options.only, options.recalls)
    sys.exit(report.missed)


if __name__ == "__main__":
    main()
