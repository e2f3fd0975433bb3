"""Measure the service on PostgreSQL: search time, the index's recall, and write throughput.

It starts a PostgreSQL of its own, as the tests do, and fills a database for each size. Searches go through the SDK,
HTTP and the real model, and take turns between the databases, so that both meet the same load on the machine.
"""

import argparse
import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

import numpy as np

from measure.topics import Topics, count_passages
from satchel.models import Query
from satchel.visibility import Visibility
from satchel_server import keys
from satchel_server.ranking.question import read
from satchel_server.store import open_store
from satchel_server.store.postgres import gathering
from support.postgres import Postgres, run_sql
from support.service import ServiceProcess, wait_until_indexed, without_model

ACCOUNTS = 100
WRITERS = 4
WRITE_SECONDS = 8
_SLOW_TO_GROW = ("passages_by_term", "vectors_by_meaning")
_NO_RATE_LIMIT = {"SATCHEL_RATE_LIMIT": "0"}


@dataclass
class Account:
    number: int
    key: str
    passages: int = 0
    questions: list[str] = field(default_factory=list)


def fill(url, topics, accounts, passages_each):
    """Accounts take turns, a chat at a time, so that their rows are mixed on disk."""
    with closing(open_store(url)) as store:
        made = []
        for key in (keys.mint() for _ in range(accounts)):
            store.accounts.add_key(keys.digest(key).hex(), keys.digest(key))
            made.append(Account(store.accounts.authenticate(keys.digest(key)).account, key))
        while unfilled := [account for account in made if account.passages < passages_each]:
            for account in unfilled:
                with store.transaction(account.number) as transaction:
                    for memory in topics.session():
                        if account.passages < passages_each:
                            transaction.insert(memory)
                            account.passages += count_passages([memory])
                            account.questions.append(topics.question(memory))
                if texts := store.index.unembedded(1000):
                    store.index.save_vectors(list(texts), np.stack([topics.vector(text) for text in texts.values()]))
    return made


@contextmanager
def bulk_loading(url):
    """Two indexes are far quicker to build at the end than to grow."""
    open_store(url).close()
    definitions = run_sql(
        url, "SELECT indexname, indexdef FROM pg_indexes WHERE indexname = ANY(%s)", [[*_SLOW_TO_GROW]]
    )
    for name, _ in definitions:
        run_sql(url, f"DROP INDEX satchel.{name}")
    yield
    for _, definition in definitions:
        run_sql(url, definition)
    run_sql(url, "VACUUM ANALYZE")


def asked(accounts, count):
    chance = random.Random(1)
    return [(account, chance.choice(account.questions)) for account in chance.choices(accounts, k=count)]


def search_times(cases, count):
    """For each service with its accounts, the milliseconds of `count` recalls. As many again go first, untimed."""
    rounds = []
    for service, accounts in cases:
        clients = {account.number: service.client(account.key, retries=0) for account in accounts}
        wait_until_indexed(clients[accounts[0].number])
        rounds.append([(clients[account.number], question) for account, question in asked(accounts, 2 * count)])
    times = [[_search(*search) for search in searches] for searches in zip(*rounds, strict=True)]
    return np.array(times[count:]).T


def _search(client, question):
    began = time.perf_counter()
    client.search(question, purpose="recall", limit=50, max_chars=4000, min_score=0)
    return (time.perf_counter() - began) * 1000


def index_recall(url, topics, accounts, count):
    """The share of the exact ten nearest passages that the search by meaning returns. The truth comes from NumPy."""
    shares, held = [], {}
    with closing(open_store(url)) as store, store._database.read() as db:
        for account, text in asked(accounts, count):
            if account.number not in held:
                rows = db.run("SELECT passage, vector FROM vectors WHERE account = ?", account.number)
                held[account.number] = np.array([n for n, _ in rows]), np.array([v.to_numpy() for _, v in rows], "f4")
            numbers, vectors = held[account.number]
            query, vector = Query(text=text), topics.embedder.embed_query(text)
            search, groups = (
                gathering.Gathering(db, account.number, Visibility.of(query)),
                gathering.groups_of(read(text, query.now)),
            )
            found = search.nearest(groups, search.count(groups)[1], vector)
            shares.append(np.isin(numbers[np.argsort(-vectors @ vector)[:10]], found).mean())
    return np.mean(shares)


def write_rate(service, topics, messages_a_request):
    """Acknowledged messages a second, from clients that each have an account."""
    stock = [memory for _ in range(400) for memory in topics.session()]
    clients = [service.client(retries=0, deadline=60) for _ in range(WRITERS)]

    def write(client):
        sent = 0
        while time.perf_counter() < began + WRITE_SECONDS and sent < len(stock):
            sent += len(client.store_many(stock[sent : sent + messages_a_request]))
        return sent

    clients[0].check()
    began = time.perf_counter()
    with ThreadPoolExecutor(WRITERS) as pool:
        return sum(pool.map(write, clients)) / (time.perf_counter() - began)


def report_search(folder, topics, cases, searches):
    services = {url: ServiceProcess(folder / url[-8:], database=url, env=_NO_RATE_LIMIT) for _, url, _ in cases}
    progress("Timing searches")
    with ExitStack() as running:
        for service in services.values():
            running.enter_context(service)
        times = search_times([(services[url], accounts) for _, url, accounts in cases], searches)
    for (name, url, accounts), spent in zip(cases, times, strict=True):
        p50, p95 = np.percentile(spent, [50, 95])
        found = index_recall(url, topics, accounts, 200)
        print(f"{name}: search p50 {p50:.1f} ms, p95 {p95:.1f} ms; {found:.1%} of the exact top ten", flush=True)


def report_graph(topics, name, url, accounts):
    with patch.object(gathering, "EXACT_UP_TO", 0):
        print(f"{name}, by the graph: {index_recall(url, topics, accounts, 200):.1%} of the exact top ten", flush=True)


def report_writes(folder, topics, name, url):
    progress("Timing writes")
    ((size,),) = run_sql(url, "SELECT pg_database_size(current_database())")
    # Without a model, since embedding follows the acknowledgement and would only compete for the processor.
    with ServiceProcess(folder / "writes", database=url, env=_NO_RATE_LIMIT | without_model(folder)) as service:
        single, batched = (write_rate(service, topics, messages) for messages in (2, 200))
    print(
        f"{name}: {size / 1e6:.0f} MB; messages a second, {single:.0f} by the turn, {batched:.0f} in batches",
        flush=True,
    )


def progress(step):
    print(f"{time.strftime('%H:%M:%S')} {step}", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser("scripts/bench-hosting", description=__doc__)
    parser.add_argument("--passages", type=int, nargs="+", default=[20_000, 200_000], help="the sizes to compare")
    parser.add_argument("--large-space", type=int, default=30_000, help="passages of one space, added to the last size")
    parser.add_argument("--searches", type=int, default=500, help="how many to time at each size")
    options = parser.parse_args()
    topics = Topics()
    with Postgres(shared_buffers="1GB", maintenance_work_mem="1GB") as server, tempfile.TemporaryDirectory() as folder:
        cases = []
        for size in options.passages:
            progress(f"Loading {size:,} passages")
            with bulk_loading(url := server.new_database()):
                cases.append((f"{size:,} passages", url, fill(url, topics, ACCOUNTS, size // ACCOUNTS)))
                if size == options.passages[-1]:
                    large = (f"one space of {options.large_space:,}", url, fill(url, topics, 1, options.large_space))
        report_search(Path(folder), topics, [*cases, large], options.searches)
        report_graph(topics, *large)
        for name, url, _ in cases:
            report_writes(Path(folder), topics, name, url)


if __name__ == "__main__":
    main()
