"""The hosted services cannot be reached from a test, so their own clients say what a right request and reply are."""

import json
import os
import subprocess
from datetime import UTC, datetime

import pytest

from satchel import Turn
from support import environments

TRAIN = "Ines takes the night train to Porto"
THEN = datetime(2024, 5, 1, tzinfo=UTC)
TURN = Turn(user="I keep bees", assistant="How many hives?", session="s1", said_at=THEN)
MESSAGES = [{"role": "user", "content": TURN.user}, {"role": "assistant", "content": TURN.assistant}]


@pytest.fixture
def official(tmp_path):
    """Runs `script` beside the vendor's package, with `given` for input, and returns its `result`."""

    def official(package, script, **given):
        python = environments.executable(environments.cached(package), "python")
        program = f"import json, sys\nglobals().update(json.load(sys.stdin))\n{script}\nprint(json.dumps(result))"
        environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        environment |= {"MEM0_TELEMETRY": "false", **dict.fromkeys(("MEM0_DIR", "HOME", "USERPROFILE"), str(tmp_path))}
        done = subprocess.run(
            [python, "-c", program], input=json.dumps(given), env=environment, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    return official


def distinct_requests(server):
    return {
        json.dumps([call.method, call.path, call.query, call.headers["Authorization"], call.body], sort_keys=True)
        for call in server.calls
    }


VITY = """
from maximem_vity import VityClient
client = VityClient(api_key=key, endpoint=url, channel="hermes", agent_id="hermes", max_retries=0)
result = {
    "meetings": client.meetings_enabled(),
    "stored": client.store(train, memory_type="preference")["stored"],
    "checked": len(client.search("connection check", top_k=1)),
    "captured": client.capture([{**message, "timestamp": then} for message in messages], session_key="s1"),
    "found": client.search("Ines", top_k=20)[0]["content"],
    "recalled": client.search("Ines quicksort heap stack tree", top_k=20, min_score=0.3)[0]["type"],
    "profile": client.search("user profile preferences facts", top_k=20, category="preference")[0]["content"],
    "topics": client.knowledge("Ines")["items"],
    "answer": client.meeting_ask("When is the launch?"),
    "previewed": client.forget("Ines")["count"],
    "forgotten": client.forget("Ines", dry_run=False)["count"],
}
"""


def test_our_requests_to_vity_are_the_official_clients_and_it_accepts_the_double(start, connect, official):
    ours, theirs = start("vity"), start("vity")
    ours.server.meetings = theirs.server.meetings = True
    client = connect(ours, agent_id=None)
    client.check()
    client.store(TRAIN, type="preference")
    client.capture([TURN])
    client.search("Ines quicksort heap stack tree", purpose="recall")
    client.search("Ines", purpose="knowledge")
    client.profile()
    client.ask_meetings("When is the launch?")
    client.forget([memory.id for memory in client.preview_forget("Ines")], subject="Ines")

    given = {"train": TRAIN, "messages": MESSAGES, "then": int(THEN.timestamp() * 1000)}
    result = official("maximem-vity-sdk==0.3.0", VITY, key=theirs.server.key, url=theirs.url, **given)

    assert distinct_requests(ours.server) == distinct_requests(theirs.server)
    assert result == {
        "meetings": True,
        "stored": True,
        "checked": 1,
        "captured": {"captured": None, "deduplicated": None},
        "found": TRAIN,
        "recalled": "context",
        "profile": TRAIN,
        "topics": [],
        "answer": {"answer": "The launch moved to May."},
        "previewed": 1,
        "forgotten": 1,
    }


MEM0 = """
from mem0 import MemoryClient
client = MemoryClient(api_key=key, host=url)
ids = {"user_id": "ines", "agent_id": "hermes", "timestamp": then}
anyone = {"OR": [{"user_id": "ines"}, {"agent_id": "hermes"}]}
pinned = {"AND": [{"user_id": "ines"}, {"metadata": {"satchel_profile": "yes"}}]}
result = {
    "stored": client.add(train, infer=False, metadata=metadata[0], **ids)["results"][0]["data"]["memory"],
    "captured": client.add(messages, infer=True, run_id="s1", metadata=metadata[1], **ids)["status"],
    "found": client.search("Ines", filters=anyone, top_k=40, threshold=0.1)["results"][0]["memory"],
    "listed": client.get_all(filters=anyone, page=1, page_size=200)["count"],
    "profile": client.get_all(filters=pinned, page=1, page_size=200)["count"],
    "got": client.get(known)["memory"],
    "updated": client.update(known, text="Bees swarm in May", metadata=metadata[2])["memory"],
    "deleted": "message" in client.delete(known, delete_linked=True),
}
"""


def test_our_requests_to_mem0_are_the_official_clients_and_it_accepts_the_double(start, connect, official):
    ours, theirs = start("mem0"), start("mem0")
    known = ours.server.keep("Bees swarm", user_id="ines")
    theirs.server.records[known] = dict(ours.server.records[known])
    client = connect(ours, user_id="ines", agent_id=None)
    client.check()
    client.store(TRAIN, pinned=True, said_at=THEN)
    client.capture([TURN])
    client.search("Ines")
    client.page()
    client.profile()
    client.update(known, text="Bees swarm in May")
    client.delete(known)

    # What goes in the metadata is the caller's own affair.
    metadata = [call.body["metadata"] for call in ours.server.calls if "metadata" in (call.body or {})]
    given = {"train": TRAIN, "messages": MESSAGES, "then": int(THEN.timestamp()), "known": known, "metadata": metadata}
    result = official("mem0ai==2.2.1", MEM0, key=theirs.server.key, url=theirs.url, **given)

    assert distinct_requests(ours.server) == distinct_requests(theirs.server)
    assert result == {
        "stored": TRAIN,
        "captured": "PENDING",
        "found": TRAIN,
        "listed": 4,
        "profile": 1,
        "got": "Bees swarm",
        "updated": "Bees swarm in May",
        "deleted": True,
    }
