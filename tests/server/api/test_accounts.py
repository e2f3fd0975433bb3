"""Keys and accounts, as an operator manages them beside a running service."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from satchel import AuthenticationError, Memory, Origin, SatchelError, Turn
from satchel.wire import ForgetRequest, StoreRequest
from satchel_server import keys
from satchel_server.store import open_store, writes
from support.postgres import run_sql


def test_a_key_is_printed_once_listed_by_id_and_revoked_at_once(service, satchel):
    database = ("--database", service.database)
    key = satchel("keys", "create", "Inès", *database).out.removesuffix("\n")
    client, sibling = service.client(key), service.client(service.new_key("Inès"))
    memory = client.store("The loom has 8 shafts")

    listed = satchel("keys", "list", *database).out
    key_id = next(line.split()[0] for line in listed.splitlines() if line.endswith("Inès"))
    assert key.startswith("satchel_")
    assert key not in listed
    satchel("keys", "revoke", key_id, *database)

    with pytest.raises(AuthenticationError, match="revoked"):
        client.check()
    assert list(sibling.list()) == [memory]
    assert "No key has that id" in satchel("keys", "revoke", key_id, *database, status=1).err


def test_a_read_only_key_finds_everything_and_changes_nothing(service, client, satchel):
    memory, name = client.store("The loom has 8 shafts"), client.check().name
    reader = service.client(satchel("keys", "create", name, "--read-only", "--database", service.database).out.strip())

    for write in (
        lambda: reader.store("The loom has 4 shafts"),
        lambda: reader.update(memory.id, pinned=True),
        lambda: reader.forget([memory.id]),
    ):
        with pytest.raises(AuthenticationError, match="read-only"):
            write()

    assert list(reader.list()) == reader.preview_forget("loom") == [memory]
    assert [match.id for match in reader.search("loom")] == [memory.id]
    assert (reader.check().read_only, client.check().read_only) == (True, False)
    assert f"read-only   {name}" in satchel("keys", "list", "--database", service.database).out


def test_an_account_is_erased_only_when_confirmed_and_its_name_starts_afresh(service, client, satchel):
    database, before, bystander = ("--database", service.database), client.check(), service.client()
    client.capture(Turn(user=f"Quince {n}", assistant="Noted", session="s") for n in range(110))
    kept = bystander.store("Quince jam")
    assert client.search("quince")

    assert f"220 memories     1 key  {before.name}" in satchel("accounts", "list", *database).out
    assert "--yes" in satchel("accounts", "erase", before.name, *database, status=1).err
    assert client.spaces()[0].memories == 220
    assert "220 memories" in satchel("accounts", "erase", before.name, "--yes", *database).out

    with pytest.raises(AuthenticationError):
        client.check()
    assert "No account" in satchel("accounts", "erase", before.name, "--yes", *database, status=1).err
    successor = service.client(service.new_key(before.name))
    assert (successor.spaces(), successor.search("quince")) == ([], [])
    assert successor.check().id != before.id
    assert [match.id for match in bystander.search("quince")] == [kept.id]


def rows_by_table(database):
    if "://" in database:
        tables = run_sql(database, "SELECT tablename FROM pg_tables WHERE schemaname = 'satchel'")
        return {table: run_sql(database, f"SELECT count(*) FROM satchel.{table}")[0][0] for (table,) in tables}
    with closing(sqlite3.connect(database)) as db:
        # Cells are zeroed where they stand.
        tables = db.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT IN ('cells', 'sqlite_sequence')"
        )
        return {table: db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for (table,) in tables.fetchall()}


def test_erasing_an_account_leaves_no_row_and_refuses_a_write_already_admitted(database):
    database = database()
    memories = [
        Memory(text="zqsecret one", space="zqspace", label="zqlabel", origin=Origin(sources=["source"])),
        Memory(text="zqsecret two", space="zqspace", label="zqlabel", origin=Origin(sources=["source"])),
    ]
    with closing(open_store(database)) as store:
        empty = rows_by_table(database)
        store.accounts.add_key("ines", keys.digest("key"))
        account = store.accounts.authenticate(keys.digest("key")).account
        with store.transaction(account) as transaction:
            writes.store(transaction, StoreRequest(memories=memories), b"request")
            writes.forget(transaction, ForgetRequest(ids=["other"], spaces=["zqspace"]), None)
        assert sum(count > empty[table] for table, count in rows_by_table(database).items()) >= 10

        store.erase_account(account)

        assert rows_by_table(database) == empty
        if "://" not in database:
            assert not any(b"zqsecret" in file.read_bytes() for file in Path(database).parent.glob("*[bl]"))
        with pytest.raises(SatchelError, match="erased"), store.transaction(account):
            pass
