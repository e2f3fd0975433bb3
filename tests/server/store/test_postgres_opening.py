"""What happens between a URL and a usable PostgreSQL."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from uuid import uuid4

import pytest

from satchel import SatchelError
from satchel_server.store import open_store
from satchel_server.store.postgres import schema
from support.postgres import PASSWORD, run_sql


def tables(url):
    return run_sql(
        url, "SELECT schemaname, tablename FROM pg_tables WHERE schemaname IN ('satchel', 'public') ORDER BY 2"
    )


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://satchel:zqone@{server}/postgres", "password authentication failed"),
        ("postgresql://satchel@{server}/postgres?password=zqone", "password authentication failed"),
        (f"postgresql://satchel:{PASSWORD}@{{server}}/absent", "does not exist"),
        ("postgresql://satchel:zqone@zqtwo@{server}/postgres", "%40"),
        ("postgresql://satchel:zqone/zqtwo@{server}/postgres", "%2F"),
        ("postgresql://satchel:zqone%zz@{server}/postgres", "%25"),
        ("postgresql://satchel:zqone%ff@{server}/postgres", "must look like"),
        ("postgresql://satchel:zqone/postgres", "must look like"),
        ("postgresql://satchel:zqone@{server}/postgres?zqtwo", "must look like"),
        ("postgresql+psycopg://satchel:zqone@{server}/postgres", "begins with postgresql://"),
        ("postgresql:/satchel:zqone@{server}/postgres", "begins with postgresql://"),
        ("satchel:zqone@{server}/postgres", "begins with postgresql://"),
        ("host=127.0.0.1 password=zqone", "begins with postgresql://"),
    ],
)
def test_a_url_that_does_not_work_is_explained_without_its_password(
    postgres, satchel, tmp_path, monkeypatch, url, cause
):
    monkeypatch.chdir(tmp_path)

    said = satchel("keys", "create", "ines", "--database", url.format(server=f"127.0.0.1:{postgres.port}"), status=1)

    assert cause in said.err
    assert "zq" not in said.out + said.err
    assert list(tmp_path.iterdir()) == []


def test_replicas_that_start_together_migrate_once_and_leave_other_tables_alone(postgres):
    url = postgres.new_database()
    run_sql(url, "CREATE TABLE accounts AS SELECT 'theirs' AS owner")

    def add_key(_):
        with closing(open_store(url)) as store:
            store.accounts.add_key("ines", os.urandom(32))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_key, range(4)))

    with closing(open_store(url)) as store:
        assert [(account.name, account.keys) for account in store.accounts.all()] == [("ines", 4)]
    assert run_sql(url, "TABLE public.accounts") == [("theirs",)]


def test_a_failed_migration_leaves_no_trace_and_a_newer_schema_is_refused(postgres, monkeypatch):
    url = postgres.new_database()
    with pytest.raises(SatchelError, match="never used"):
        open_store(url, create=False)
    monkeypatch.setitem(schema.MIGRATIONS, "next", ("CREATE TABLE extra (x int)", "NOT SQL"))
    with pytest.raises(SatchelError):
        open_store(url)
    assert tables(url) == []

    monkeypatch.setitem(schema.MIGRATIONS, "next", ("CREATE TABLE extra (x int)",))
    open_store(url).close()
    monkeypatch.undo()

    with pytest.raises(SatchelError, match="newer Satchel"):
        open_store(url)
    assert ("satchel", "extra") in tables(url)


def test_an_ordinary_owner_is_told_to_have_pgvector_enabled_and_then_needs_nothing_more(postgres):
    user = f"user_{uuid4().hex}"
    run_sql(postgres.url(), f"CREATE USER {user} PASSWORD '{PASSWORD}'")
    as_superuser = postgres.new_database(f"OWNER {user}")
    url = as_superuser.replace("//satchel:", f"//{user}:")

    with pytest.raises(SatchelError, match="CREATE EXTENSION vector"):
        open_store(url)
    run_sql(as_superuser, "CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions")
    run_sql(as_superuser, f"GRANT USAGE ON SCHEMA extensions TO {user}")

    with closing(open_store(url)) as store:
        assert store.accounts.keys() == []


def test_a_database_that_cannot_hold_every_script_is_refused(postgres):
    with pytest.raises(SatchelError, match="UTF-8"):
        open_store(postgres.new_database("ENCODING LATIN1"))
