import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx

from satchel import Client, Turn
from satchel.wire import ForgetRequest
from support.faults import LOSE_REPLY, PASS, FaultProxy
from support.service import wait_until


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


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


def test_a_terminated_service_finishes_its_requests_and_remembers_its_tombstones(own_service):
    key = own_service.new_key()
    client = own_service.client(key)
    memory = client.store("The shed code is 6031")
    body = ForgetRequest(ids=[memory.id], spaces=[memory.space]).model_dump_json().encode()

    def sent_across_the_signal():
        yield body[:1]
        client.check()  # By the time this is answered, the service has begun the slow request.
        if sys.platform != "win32":
            own_service.process.terminate()
            wait_until(lambda: not is_listening(own_service.port))
        yield body[1:]

    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    reply = httpx.post(
        f"{own_service.url}/v1/forget", content=sent_across_the_signal(), headers=headers, trust_env=False
    )

    assert reply.json() == {"ids": [memory.id]}
    assert sys.platform == "win32" or own_service.process.wait(30) == 0
    own_service.restart()
    assert client.store_many([memory])[0].outcome == "forgotten"
    assert "Traceback" not in own_service.log.read_text(encoding="utf-8")


def test_a_port_in_use_is_named_with_the_cure(service, satchel):
    said = satchel("serve", "--database", service.database, "--port", str(service.port), status=1).err

    assert f"port {service.port}" in said
    assert "Give another --host or --port." in said
