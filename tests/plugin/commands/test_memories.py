"""I can find a memory, read it in its chat, and correct it, by the start of its id."""

import re
import shlex
import sys
from datetime import UTC, datetime, timedelta

import pytest

from satchel import Memory, Turn
from satchel.models import MAX_TEXT
from satchel_cli.main import main
from satchel_hermes.engine import ids
from support import faults
from support.terminal import HIGHLIGHTED, on_terminal

MARCH = datetime(2026, 3, 2, 12, tzinfo=UTC)


@pytest.fixture
def client(service, key):
    return service.client(key)


def stored(profile, text, *flags):
    return profile.ok("store", text, *flags).out.split()[1].rstrip(":")


def chat(profile, client, session, began, *messages):
    turns = [
        Turn(user=text, assistant="Noted.", session=session, space=profile.space, said_at=began + timedelta(minutes=n))
        for n, text in enumerate(messages)
    ]
    client.capture(turns)
    return [turn.id for turn in turns]


def texts(ran):
    return [each["text"] for each in ran.json() if each["text"] != "Noted."]


def editor(script):
    return shlex.join([sys.executable, "-c", f"import sys, pathlib; draft = pathlib.Path(sys.argv[1]); {script}"])


def test_show_gives_a_message_whole_among_its_neighbours(profile, client):
    long = "The glaze recipe goes on. " * 40 + "End."
    turns = chat(profile, client, "pottery", MARCH, "First", "Second", "Third", long, "Fifth", "Sixth")
    short = f"{turns[3][:8]}-0"

    shown, data = profile.ok("show", short), profile.ok("show", short, "--json").json()

    assert re.search(f"Third.*> {turns[3]}-0 .*{long}.*Fifth", shown.out, re.S) and "Second" not in shown.out
    assert "satchel list --session pottery" in shown.err
    assert (data["text"], data["before"][1]["text"], data["after"][1]["text"]) == (long, "Third", "Fifth")


def test_edit_pin_unpin_and_forget_take_the_start_of_an_id(profile):
    whole = stored(profile, "My locker is 47")

    profile.ok("edit", whole[:4], "My locker is 52")
    profile.ok("pin", whole[:5])
    assert "My locker is 52" in profile.chat().ask("Write a haiku about rain")
    profile.ok("unpin", whole[:6])
    (listed,) = profile.ok("list", "--json").json()
    assert (listed["id"], listed["text"], listed["pinned"]) == (whole, "My locker is 52", False)
    assert profile.status()["memories"] == 1 and "Memories    1\n" in profile.run("status").out

    profile.ok("forget", "--id", whole[:7])
    assert profile.run("show", whole[:7]).status == 1 and profile.status()["memories"] == 0


@pytest.mark.parametrize("command", [["show"], ["pin"], ["unpin"], ["forget", "--yes", "--id"]])
def test_an_ambiguous_or_impossible_id_is_an_error_that_changes_nothing(profile, client, command):
    client.store_many(Memory(id=f"abcd{n}", text=f"Shelf {n}", space=profile.space) for n in range(9))
    before = profile.ok("list", "--json").json()

    ambiguous = profile.run(*command, "abc")

    assert ambiguous.status == 2 and "ambiguous" in ambiguous.err and "abcd4\n  and more" in ambiguous.err
    assert [profile.run(*command, typed).status for typed in ("", "a%", "../x", "ab_d1", "ABCD")] == [2, 2, 2, 1, 1]
    assert profile.ok("list", "--json").json() == before


def test_a_whole_id_never_reaches_a_longer_one(profile, client):
    client.store_many(Memory(id=each, text=each, space=profile.space) for each in ("note-1", "note-10", "note-20"))

    profile.ok("forget", "--id", "note-1")

    assert profile.run("forget", "--id", "note-1", "--yes").status == 1
    assert sorted(profile.texts()) == ["note-10", "note-20"]


@pytest.mark.parametrize("yes", [[], ["--yes"]])
@pytest.mark.parametrize(
    ("unknown", "other"), [("note-1", "note-10"), ("42", "42" + "f" * 30), ("page-4", "page-4" + "f" * 31)]
)
def test_a_script_that_forgets_an_unknown_id_erases_no_other_that_begins_so(profile, client, unknown, other, yes):
    client.store(other, id=other, space=profile.space)

    ran = profile.run("forget", "--id", unknown, *yes)

    assert ran.status == 1 and other in ran.err
    assert profile.texts() == [other]


def test_a_short_id_does_not_reach_or_reveal_someone_elses_memory(profile, client):
    client.store("Mine", id="abcd1", space=profile.space)
    client.store("Theirs", id="abcd2", space=f"{profile.space}/user/guest")

    assert "Mine" in profile.ok("show", "abc").out and profile.run("show", "abcd2").status == 1
    assert "Theirs" in profile.ok("show", "abcd2", "--all-spaces").out
    assert "1, and 1 of other people" in profile.run("status").out


def test_a_memory_that_waits_in_the_outbox_can_be_edited_by_its_short_id(profile, network):
    network.mode = faults.DOWN
    whole = stored(profile, "My tent is green")

    assert "queued" in profile.ok("edit", whole[:8], "My tent is blue").out
    assert profile.run("forget", "--id", whole[0]).status == 1  # The service may have others that begin so.
    network.mode = faults.PASS
    assert profile.texts() == ["My tent is blue"]


def test_edit_opens_my_editor_and_leaves_no_draft(profile, monkeypatch):
    whole = stored(profile, "Café at 9")
    monkeypatch.delenv("VISUAL", raising=False)

    for script, status in (("sys.exit(3)", 1), ("draft.write_text('')", 2), ("pass", 0)):
        monkeypatch.setenv("EDITOR", editor(script))
        assert profile.run("edit", whole).status == status and profile.texts() == ["Café at 9"]
    monkeypatch.setenv(
        "EDITOR", editor("draft.write_text(draft.read_text('utf-8') + 'or 10', 'utf-16', None, '\\r\\n')")
    )
    profile.ok("edit", whole)

    assert profile.texts() == ["Café at 9\nor 10"] and not list(profile.home.state.glob("editing-*"))


def test_a_draft_that_was_kept_goes_when_its_memory_is_forgotten(profile, monkeypatch):
    forgotten, kept = stored(profile, "The safe is behind the piano"), stored(profile, "My tent is green")
    monkeypatch.setenv("VISUAL", editor(f"draft.write_text(draft.read_text() + 'x' * {MAX_TEXT})"))
    for whole in (forgotten, kept):
        assert "Your text is in" in profile.run("edit", whole).err

    profile.ok("forget", "--yes", "--id", forgotten)

    (draft,) = profile.home.state.glob("editing-*/*")
    assert draft.read_text(encoding="utf-8").startswith("My tent is green")
    assert b"piano" not in profile.state_bytes()


def test_an_edit_whose_draft_has_gone_changes_nothing(profile, monkeypatch):
    whole = stored(profile, "My tent is green")
    monkeypatch.setenv("VISUAL", editor("draft.unlink(); draft.parent.rmdir()"))

    assert "nothing was changed" in profile.run("edit", whole).err
    assert profile.texts() == ["My tent is green"]


def test_list_and_search_keep_to_a_period_or_a_chat(profile, client):
    chat(profile, client, "march", MARCH, "The kiln is red", "The kiln is hot")
    chat(profile, client, "april", MARCH + timedelta(days=40), "The kiln is sold")
    in_march = {"The kiln is red", "The kiln is hot"}

    for command in (["list", "--json"], ["search", "kiln", "--json"]):
        assert set(texts(profile.ok(*command, "--until", "2026-03"))) == in_march
        assert set(texts(profile.ok(*command, "--session", "march"))) == in_march
        assert texts(profile.ok(*command, "--since", "2026-04")) == ["The kiln is sold"]
        assert texts(profile.ok(*command, "--since", "2026-04", "--session", "march")) == []
        assert profile.run(*command, "--since", "2026-04", "--until", "2026-03").status == 2


def test_the_start_of_a_chats_id_serves_for_reading_it_and_not_for_erasing_it(profile, client):
    for session in ("chat-1", "chat-10", "chat-2b"):
        chat(profile, client, session, MARCH, f"The kiln of {session}")

    for command in (["list", "--json"], ["search", "kiln", "--json"]):
        assert texts(profile.ok(*command, "--session", "chat-2")) == ["The kiln of chat-2b"]
        assert texts(profile.ok(*command, "--session", "chat-1")) == ["The kiln of chat-1"]
        ambiguous = profile.run(*command, "--session", "chat")
        assert ambiguous.status == 2 and "chat-10" in ambiguous.err

    assert "chat-2b" in profile.ok("forget", "--everything", "--session", "chat-2", "--yes").err
    assert len(texts(profile.ok("list", "--json"))) == 3


def test_a_chat_is_searched_even_where_others_of_its_time_match_better(profile, client):
    chat(profile, client, "busy", MARCH, *(f"Kiln {n} kiln" for n in range(230)))
    chat(profile, client, "quiet", MARCH - timedelta(days=1), "We spoke of many things, a kiln among them, at length")
    chat(profile, client, "quiet", MARCH + timedelta(days=1), "Goodbye")

    assert "at length" in texts(profile.ok("search", "kiln", "--session", "quiet", "--json"))[0]


def test_a_terminal_gets_short_ids_and_the_match_highlighted_and_a_pipe_gets_neither(profile, client):
    (turn,) = chat(profile, client, "s", MARCH, "Nothing much happened. " * 20 + "The kilns fire on Thursdays.")
    by_time = [f"0190b2c3-7a1e-7{n}00-8000-0123456789ab" for n in range(2)]
    client.store_many(Memory(id=each, text=f"Shelf {each[15]}", space=profile.space) for each in by_time)

    found, piped = on_terminal(profile, "search", "kiln"), profile.ok("search", "kiln").out
    printed = re.findall(r"^\S+", on_terminal(profile, "list"), re.M)

    assert f"{turn[:8]}-0  " in found and HIGHLIGHTED.findall(found) == ["kilns"]
    assert max(map(len, HIGHLIGHTED.sub(r"\1", found).splitlines())) <= 60
    assert f"{turn}-0  " in piped and "The kilns fire on Thursdays." in piped and "\x1b" not in piped
    assert set(printed) == {f"{turn[:8]}-0", f"{turn[:8]}-1", "0190b2c3-7a1e-70", "0190b2c3-7a1e-71"}
    assert {profile.ok("show", each, "--json").json()["id"] for each in printed} == {*by_time, f"{turn}-0", f"{turn}-1"}


def test_help_lists_every_command_in_a_group_with_the_everyday_ones_first(profile):
    shown = profile.ok("--help").out

    assert shown.index("everyday commands:\n  search") < shown.index("  install ") < shown.index("  serve ")
    assert "other commands" not in shown


def test_a_large_service_that_cannot_look_up_ids_takes_those_printed_and_guesses_no_others(
    profile, client, network, monkeypatch
):
    forward, no_route = network._forward, (404, [], b'{"detail": "Not Found"}')
    monkeypatch.setattr(network, "_forward", lambda sent: no_route if b"short_ids" in sent.body else forward(sent))
    monkeypatch.setattr(ids, "_MOST_LISTED", 1)
    old, new = (client.store(text, space=profile.space).id for text in ("An old kiln", "A new tent"))

    assert "give the whole id" in profile.run("show", old[:8]).err
    assert "cannot tell" in profile.run("forget", "--id", new[:2]).err
    assert "old kiln" in profile.ok("show", old).out and "new tent" in profile.ok("show", new[:8]).out
    assert f"{old[:8]}  " in on_terminal(profile, "search", "kiln")
    assert "old kiln" in profile.ok("show", old[:8]).out


def test_the_new_text_may_follow_an_option(profile, client):
    client.store("Their tent is green", id="tent", space=f"{profile.space}/user/guest")

    profile.ok("edit", "tent", "--all-spaces", "Their tent is blue")

    assert profile.texts() == ["Their tent is blue"]


def test_empty_input_is_called_empty_and_a_closed_stream_is_no_failure(profile, monkeypatch):
    assert "The text is empty" in profile.run("store", " ").err
    assert profile.run("store", "My tent is green", "--tag", "").status == 2

    with monkeypatch.context() as closed:
        closed.setenv("HERMES_HOME", str(profile.home.path))
        for stream in ("stdin", "stdout", "stderr"):
            closed.setattr(sys, stream, None)
        statuses = [main(["store", text]) for text in ("-", "My tent is blue")]

    assert statuses == [2, 0] and profile.texts() == ["My tent is blue"]


@pytest.mark.parametrize(("typed", "said"), [("90m", "1 hour 30 minutes"), ("36h", "1 day 12 hours")])
def test_a_pause_is_not_said_to_be_longer_than_it_is(profile, typed, said):
    assert f"paused for {said}." in profile.ok("pause", "--for", typed).out
