"""Reading another plugin's settings as that plugin does."""

import json
import os

import pytest

from satchel_hermes.errors import SetupError
from satchel_hermes.home.paths import Home
from satchel_installer import adopt


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("MAXIMEM", "VITY", "METRONIX", "MEM0", "HY_MEMORY"))]:
        monkeypatch.delenv(name)

    def home(provider, env="", encoding="utf-8", **values):
        (tmp_path / "config.yaml").write_text(f"memory:\n  provider: {provider}\n", encoding="utf-8")
        (tmp_path / ".env").write_text(env, encoding=encoding)
        (tmp_path / f"{provider.removeprefix('maximem_')}.json").write_text(json.dumps(values), encoding=encoding)
        return Home(tmp_path)

    return home


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_vitys_file_wins_over_its_variables_and_a_bad_tunable_is_named(home, encoding):
    env = "VITY_API_KEY=mx_old\nMAXIMEM_API_KEY=mx_new\nMAXIMEM_API_URL=http://127.0.0.1:1\n"
    values = {
        "endpoint": "http://127.0.0.1:2",
        "auto_capture": "false",
        "max_recall_tokens": "600",
        "recall_deadline": 60,
    }

    adoption = adopt.adopt(home("maximem_vity", env, encoding, **values), None)

    taken = adoption.destination
    assert (taken.service, taken.url, taken.credentials) == (
        "vity",
        "http://127.0.0.1:2",
        {"SATCHEL_API_KEY": "mx_new"},
    )
    assert taken.settings == {"auto_capture": False, "mirror": False, "max_recall_tokens": 600}
    assert "recall_deadline" in adoption.notes[0]


def test_metronixs_variables_win_only_for_credentials_and_the_agent(home):
    env = (
        "METRONIX_AUTH_TOKEN=from-env\nMETRONIX_WORKSPACE_ID=ENV\nMETRONIX_PREFETCH_TOP_K=3\nMETRONIX_SYNC_TURNS=off\n"
    )
    values = {"base_url": "http://127.0.0.1:1", "workspace_id": "FILE", "auth_token": "from-file", "agent_id": "hermes"}
    values |= {"prefetch_types": ["preference", "pinned"], "write_scope": "Global", "write_through": False}

    taken = adopt.adopt(home("metronix", env, **values), None).destination

    assert taken.credentials == {"SATCHEL_API_KEY": "from-env"}
    assert taken.settings == {
        "workspace_id": "FILE",
        "agent_id": "default",
        "recall_top_k": 3,
        "recall_types": ["preference", "profile"],
        "auto_capture": False,
        "mirror": False,
        "write_scope": "workspace",
    }


@pytest.mark.parametrize(("host", "service"), [("", "mem0"), ("http://127.0.0.1:1", "mem0-server")])
def test_a_mem0_host_means_a_server_of_ones_own(home, host, service):
    taken = adopt.adopt(home("mem0", "MEM0_API_KEY=k\nMEM0_USER_ID=env\n", host=host, user_id=101), None).destination

    assert (taken.service, taken.url) == (service, host or None)
    assert taken.settings == {"user_id": "101", "agent_id": "hermes"}


@pytest.mark.parametrize(
    ("provider", "values", "cause"),
    [
        ("mem0", {"mode": "oss", "host": "http://127.0.0.1:1"}, "no endpoint to adopt"),
        ("mem0", {}, "MEM0_API_KEY"),
        ("mem0", {"api_key": "k", "user_id": ["a"]}, "user_id is not a name"),
        ("maximem_vity", {}, "MAXIMEM_API_KEY"),
        ("metronix", {"base_url": "http://127.0.0.1:1", "email": "a@example.com"}, "no credentials"),
        ("hy-memory", {}, "HY_MEMORY_USER_ID"),
        ("holographic", {}, "nothing to adopt"),
    ],
)
def test_what_cannot_be_adopted_is_explained(home, provider, values, cause):
    with pytest.raises(SetupError, match=cause):
        adopt.adopt(home(provider, **values), None)


def test_a_broken_file_is_not_taken_for_an_empty_one(home):
    broken = home("mem0", "MEM0_API_KEY=m0-k\n")
    (broken.path / "mem0.json").write_text('{"host": "http://127.0.0.1:1",}', encoding="utf-8")

    with pytest.raises(SetupError, match=r"mem0\.json"):
        adopt.adopt(broken, None)


@pytest.mark.parametrize(("answer", "taken"), [("", True), ("Y", True), ("n", False)])
def test_a_terminal_is_asked_before_anything_is_taken(home, monkeypatch, answer, taken):
    monkeypatch.setattr(adopt, "is_interactive", lambda: True)
    monkeypatch.setattr(adopt, "ask", lambda question: answer)

    assert bool(adopt.offer(home("mem0", "MEM0_API_KEY=m0-k\n"), may_ask=True)) is taken


def test_without_a_terminal_the_offer_only_names_the_flag(home, capsys):
    assert adopt.offer(home("mem0", "MEM0_API_KEY=m0-k\n"), may_ask=True) is None
    assert "satchel install --adopt" in capsys.readouterr().err
