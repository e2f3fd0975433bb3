"""`status` tells the truth."""

import pytest

from satchel_hermes.engine.recall import Recall
from support import faults


def test_a_working_home_shows_real_activity_and_its_sources_but_no_key(profile, key):
    profile.configure(recall_deadline=5)
    profile.ok("store", "My tent is green")
    profile.ok("sync")
    chat = profile.chat()
    chat.ask("What colour is my tent?")
    chat.ask("What is the boiling point of nitrogen?")

    status, shown = profile.status(), profile.ok("status").out

    assert (status["healthy"], status["pending"], status["held"], status["last_error"]) == (True, 0, 0, None)
    assert status["last_write"]
    assert status["last_recall"]
    assert (status["recall"]["count"], status["recall"]["hit_rate"]) == (2, 0.5)
    assert status["settings"]["recall_deadline"] == {"value": 5, "from": "satchel.json"}
    assert status["settings"]["mirror"]["from"] == "default"
    assert str(profile.home.env) in shown
    assert key not in shown + str(status)


@pytest.mark.parametrize("code", [404, 500])
def test_failing_writes_are_unhealthy_although_reads_work(profile, network, monkeypatch, agent_process, code):
    profile.ok("store", "My tent is green")
    forward = network._forward
    monkeypatch.setattr(network, "_forward", lambda r: (code, [], b"") if r.path == "/v1/memories" else forward(r))
    agent_process(profile, "shutdown", "Crate 1 is packed", "Crate 2 is packed", "Crate 3 is packed").wait()
    profile.run("sync")

    ran = profile.run("status", "--json")

    assert (ran.status, ran.json()["pending"], ran.json()["reachable"]) == (1, 3, True)
    assert f"{code} to POST /v1/memories" in ran.json()["last_error"]
    assert ran.json()["last_write"]


def test_failing_searches_are_unhealthy_until_they_work_again(profile, network, monkeypatch):
    forward = network._forward
    monkeypatch.setattr(network, "_forward", lambda r: (500, [], b"") if r.path == "/v1/recall" else forward(r))
    profile.chat().ask("What colour is my tent?")
    assert "Recall is failing" in profile.run("status").out

    monkeypatch.undo()

    assert profile.status()["healthy"]


@pytest.mark.parametrize("fault", [faults.DOWN, faults.GARBAGE, faults.status(401)], ids=lambda fault: fault.kind)
def test_a_service_that_does_not_work_is_unhealthy(profile, network, fault):
    network.mode = fault

    assert profile.run("status").status == 1
    assert "queued" in profile.ok("store", "My tent is green").out


def test_a_bug_in_a_hook_reaches_status_but_not_hermes(profile, monkeypatch):
    monkeypatch.setattr(Recall, "for_turn", lambda *_, **__: {}["my private words"])

    assert profile.chat().provider.prefetch("What colour is my tent?") == ""

    ran = profile.run("status")
    assert (ran.status, "KeyError" in ran.out, "private words" in ran.out) == (1, True, False)


def test_it_names_a_sibling_profile_that_selects_satchel_but_lacks_it(profile):
    clone = profile.home.path / "profiles" / "clone"
    clone.mkdir(parents=True)
    (clone / "config.yaml").write_text("memory:\n  provider: satchel\n")

    assert "--profile clone install" in profile.run("status").out


def test_it_says_when_the_home_has_moved(profile):
    profile.configure(install={"home": "/somewhere/else"})

    assert "/somewhere/else" in profile.ok("status").out


def test_settings_are_checked_before_they_are_changed(profile):
    before = profile.home.settings.read_bytes()

    assert "'recall_deadline'" in profile.run("config", "recal_deadline", "2").err
    assert "recall_deadline" in profile.run("config", "recall_deadline", "soon").err
    assert "telegram:101" in profile.run("config", "owners", "101").err
    assert "credentials" in profile.run("config", "url", "http://me:hunter2@127.0.0.1:1").err
    assert profile.home.settings.read_bytes() == before

    profile.ok("config", "recall_deadline", "2")
    profile.ok("config", "user_id", "007")
    assert [profile.ok("config", name).out for name in ("recall_deadline", "user_id")] == ["2.0\n", "007\n"]


def test_config_repairs_a_file_that_other_commands_refuse(profile):
    profile.configure(mirror="sometimes", colour="red")
    assert "colour" in profile.run("list").err

    profile.ok("config", "mirror", "false")
    profile.ok("config", "colour", "--unset")

    profile.ok("list")


def test_the_form_in_hermess_dashboard_saves_the_address(profile, service):
    profile.chat().provider.save_config({"url": service.url}, str(profile.home.path))

    assert profile.status()["url"] == service.url


def test_a_built_in_file_that_cannot_be_mirrored_is_unhealthy(profile):
    (profile.home.path / "memories").mkdir()
    (profile.home.path / "memories" / "USER.md").write_bytes("Café at ten".encode("latin-1"))

    ran = profile.run("status")

    assert (ran.status, "USER.md is not UTF-8" in ran.out) == (1, True)


def test_an_argument_or_a_path_that_is_not_text_breaks_nothing(profile):
    undecodable = "caf\udce9"
    assert profile.run("forget", "--id", undecodable).status == 2

    profile.configure(install={"python": undecodable})

    profile.chat().turn("My tent is green")
    assert profile.texts() == ["My tent is green"]
