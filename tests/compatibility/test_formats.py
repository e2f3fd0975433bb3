"""What a release stored opens whole in every later one. The samples in formats/ are never rewritten."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from satchel import distilling
from satchel_hermes.home import settings
from support.postgres import Postgres, run_sql
from support.profile import Profile
from support.service import ServiceProcess, wait_until_indexed

FORMATS = Path(__file__).with_name("formats")
KEY = "satchel_" + "sample" * 7  # Opens the sample databases, and nothing else.
SPACE = "default-5a3b1e"
SPACES = [SPACE, f"{SPACE}/telegram:101"]
MEMORIES = json.loads((FORMATS / "memories.json").read_text(encoding="utf-8"))


def samples(pattern):
    found = sorted(FORMATS.glob(pattern))
    assert found, pattern
    return pytest.mark.parametrize("sample", found, ids=lambda path: path.name)


def assert_holds_the_memories(client):
    listed = [memory.model_dump(mode="json") for memory in client.list(spaces=SPACES, oldest_first=True)]
    assert [{name: found[name] for name in MEMORIES[0]} for found in listed] == MEMORIES


def assert_database_is_whole(folder, database):
    with ServiceProcess(folder, database=database) as service:
        client = service.client(KEY)
        assert_holds_the_memories(client)
        wait_until_indexed(client)
        assert client.search("rsync", spaces=SPACES)[0].id == "backup"
        assert client.search("pottery oven schedule", spaces=SPACES)[0].id == "kiln"
        erased = client.get("kiln", spaces=SPACES).model_copy(update={"id": "erased"})
        assert client.store_many([erased])[0].outcome == "forgotten"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with ServiceProcess(tmp_path_factory.mktemp("service")) as running:
        yield running


@pytest.fixture
def profile(tmp_path, service):
    with closing(Profile(tmp_path, service.url, service.new_key(), space=SPACE)) as profile:
        yield profile


@samples("memory-*.db")
def test_an_sqlite_database(sample, tmp_path):
    assert_database_is_whole(tmp_path, shutil.copy(sample, tmp_path))


@samples("postgres-*.sql")
def test_a_postgresql_database(sample, tmp_path):
    with Postgres() as postgres:
        run_sql(url := postgres.new_database(), sample.read_text(encoding="utf-8"))
        assert_database_is_whole(tmp_path, url)


@samples("outbox-*.db")
def test_an_outbox(sample, profile):
    profile.home.state.mkdir()
    shutil.copy(sample, profile.home.state / "outbox.db")
    profile.memory.connection.account()

    waiting = profile.ok("review", "--json").json()
    assert [write["state"] for write in waiting] == ["stranded", "stranded", "stranded", "held"]
    assert [seen["identity"] for seen in profile.status()["identities"]] == ["telegram:101"]

    profile.ok("review", "approve", "--all")
    assert profile.texts() == ["My tent is green", "That is easy to spot.", "Likes figs", "Bins go out Monday"]


@samples("settings-*.json")
def test_settings(sample):
    written = json.loads(sample.read_text(encoding="utf-8"))
    del written["version"]

    assert settings.load(sample).model_dump(mode="json", exclude_unset=True) == written


@samples("export-*")
def test_an_export(sample, profile):
    profile.ok("import", sample)

    assert_holds_the_memories(profile.memory.config().client())


def test_an_export_with_what_a_model_marked(profile):
    profile.ok("import", FORMATS / "export-1-highlights")

    (reading,) = distilling.export(
        profile.memory.config().client(), distilling.ReadingsRequest(space=SPACES[1])
    ).readings
    assert [(mark.source, mark.about, mark.cues) for mark in reading.marks] == [
        ("turn-0", "locker", ["where did I leave my bag"])
    ]
