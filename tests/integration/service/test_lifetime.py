import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from satchel import AuthenticationError, Client, Turn
from support.faults import LOSE_REPLY, PASS, FaultProxy
from support.service import SATCHEL, wait_until


def satchel(*arguments):
    return subprocess.run([*SATCHEL, *arguments], capture_output=True, encoding="utf-8", timeout=60)


def test_writes_are_stored_exactly_once_through_a_kill_and_lost_replies(own_service):
    key = own_service.new_key()
    direct = own_service.client(key)
    account = direct.check().id
    turns = [Turn(user=f"Note {n}", assistant="Noted", session="s") for n in range(50)]

    with (
        FaultProxy(own_service.url, LOSE_REPLY) as network,
        Client(key, network.url, retries=100, deadline=60) as client,
        ThreadPoolExecutor(4) as pool,
    ):
        sent = [pool.submit(client.capture, [turn]) for turn in turns]
        wait_until(direct.spaces)
        network.mode = PASS
        sent[10].result()
        own_service.kill()
        own_service.start()
        receipts = [receipt for future in sent for receipt in future.result()]

    assert len(network.requests) > len(turns)
    assert [receipt.outcome for receipt in receipts] == ["stored"] * 100
    assert sorted(memory.id for memory in direct.list()) == sorted(receipt.id for receipt in receipts)
    assert direct.check().id == account


def test_a_terminated_service_exits_cleanly_and_remembers_its_tombstones(own_service):
    client = own_service.client()
    memory = client.store("The shed code is 6031")
    client.delete(memory.id)

    assert own_service.stop() == 0 or sys.platform == "win32"
    own_service.start()

    assert client.store_many([memory])[0].outcome == "forgotten"
    assert "Traceback" not in own_service.log.read_text(encoding="utf-8")


def test_a_key_is_printed_once_listed_by_id_and_revoked_at_once(service):
    database = ("--database", service.database)
    key = satchel("keys", "create", "Inès", *database).stdout.removesuffix("\n")
    client, sibling = service.client(key), service.client(service.new_key("Inès"))
    memory = client.store("The loom has 8 shafts")

    listed = satchel("keys", "list", *database).stdout
    key_id = next(line.split()[0] for line in listed.splitlines() if line.endswith("Inès"))
    assert key.startswith("satchel_")
    assert key not in listed
    assert satchel("keys", "revoke", key_id, *database).returncode == 0

    with pytest.raises(AuthenticationError, match="revoked"):
        client.check()
    assert list(sibling.list()) == [memory]
    assert "No key has that id" in satchel("keys", "revoke", key_id, *database).stderr


def test_a_port_in_use_is_named_with_the_cure(service):
    result = satchel("serve", "--database", service.database, "--port", str(service.port))

    assert result.returncode == 1
    assert f"port {service.port}" in result.stderr
    assert "Give another --host or --port." in result.stderr
