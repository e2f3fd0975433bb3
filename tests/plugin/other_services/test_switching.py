"""`satchel install` on an account that already has memories."""

import json
import shutil

import pytest

from satchel_hermes.home import envfile
from support.installing import CONFIG, found, key_of, lived_in_home, satchel, settings_of, snapshot

TRAIN = "Ines takes the night train to Porto"
PASSWORD = {"SATCHEL_PASSWORD": "open-sesame"}


@pytest.fixture
def home(tmp_path):
    return lived_in_home(tmp_path / "home")


def set_up_plugin(home, name, server):
    """As each service's own plugin leaves a home and an account. Returns the options that adoption needs."""
    provider, values, variables, ids = {
        "vity": ("maximem_vity", {"endpoint": server.url}, f"MAXIMEM_API_KEY={server.key}", {}),
        "metronix": (
            "metronix",
            {"base_url": server.url, "workspace_id": "MTRNIX", "email": "owner@example.com"},
            "METRONIX_PASSWORD=open-sesame",
            {"agent_id": "default", "scope": "global"},
        ),
        "mem0": ("mem0", {"user_id": "ines"}, f"MEM0_API_KEY={server.key}", {"user_id": "ines"}),
        "mem0-server": ("mem0", {"host": server.url}, f"MEM0_API_KEY={server.key}", {"user_id": "hermes-user"}),
    }[name]
    server.keep(TRAIN, **ids)
    (home / "config.yaml").write_bytes(CONFIG.replace("holographic", provider).encode())
    (home / f"{provider.removeprefix('maximem_')}.json").write_text(json.dumps(values), encoding="utf-8")
    (home / ".env").write_bytes(f"{variables}\n".encode())
    return ["--url", server.url] if name == "mem0" else []  # That plugin has no setting for the hosted address.


@pytest.mark.parametrize("name", ["vity", "metronix", "mem0", "mem0-server"])
def test_adoption_finds_the_old_memories_and_uninstall_hands_back(home, start, name):
    server = start(name).server
    options = set_up_plugin(home, name, server)
    before = {path: content for path, (content, _) in snapshot(home).items()}

    done = satchel(home, "install", "--adopt", *options)

    assert settings_of(home)["service"] == name
    assert not any(secret in done.stdout + done.stderr for secret in (server.key, "open-sesame"))
    assert found(home, "night train") == server.texts() == [TRAIN]

    satchel(home, "uninstall", "--purge")

    assert {path: content for path, (content, _) in snapshot(home).items()} == before


@pytest.mark.parametrize("name", ["metronix", "mem0-server"])
def test_a_generated_token_is_saved_in_place_of_the_password_and_never_shown(home, start, name):
    server = start(name).server
    server.takes_personal_keys = True
    words = ("install", "--service", name, "--url", server.url, "--email", server.email, "--generate-token")
    satchel(home, *words, "--dry-run", env=PASSWORD)
    assert not [call for call in server.calls if "api-keys" in call.path]

    done = satchel(home, *words, env=PASSWORD)

    assert key_of(home) == getattr(server, "personal_key", server.key)
    assert key_of(home) not in done.stdout + done.stderr
    assert envfile.PASSWORD not in envfile.read(home / ".env")


@pytest.mark.parametrize("mistake", [("--distill", "hermes"), ("--space", "laptop")])
def test_wrong_usage_leaves_no_new_token_at_the_service(home, start, mistake):
    server = start("metronix").server
    server.takes_personal_keys = True
    words = ("install", "--service", "metronix", "--url", server.url, "--email", server.email, "--generate-token")

    satchel(home, *words, *mistake, env=PASSWORD, status=2)

    assert not [call for call in server.calls if "api-keys" in call.path]


def test_a_token_that_metronix_would_refuse_changes_nothing_and_the_password_works(home, start):
    server, before = start("metronix").server, snapshot(home)
    words = ("install", "--service", "metronix", "--url", server.url, "--email", server.email, "--agent-id", "coder")

    assert "revoked" in satchel(home, *words, "--generate-token", env=PASSWORD, status=1).stderr
    assert snapshot(home) == before

    satchel(home, *words, env=PASSWORD)
    assert settings_of(home)["agent_id"] == "coder"


def test_a_password_is_never_sent_to_a_service_that_takes_none(home, start):
    server = start("vity").server

    done = satchel(
        home, "install", "--service", "vity", "--url", server.url, "--email", "a@b.c", env=PASSWORD, status=2
    )

    assert "metronix, mem0-server" in done.stderr
    assert server.calls == []


def test_profiles_and_copies_on_one_account_share_only_the_workspace(home, tmp_path, start, connect):
    peer = start("mem0")
    satchel(home, "install", "--api-key", peer.server.key, "--url", peer.url)
    client = connect(peer, user_id=None, agent_id=None)
    client.store(TRAIN)
    client.store("Ines leads the team", space="workspace")
    copy = shutil.copytree(home, tmp_path / "copy")
    work = lived_in_home(home / "profiles" / "work")

    satchel(copy, "install")
    satchel(work, "install", "--share-with", "default")

    assert len(found(home, "Ines")) == 2
    assert found(copy, "Ines") == found(work, "Ines") == ["Ines leads the team"]
