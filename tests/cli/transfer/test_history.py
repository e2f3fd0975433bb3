"""Every `state.db` here is written by Hermes's own code, and is open for writing while it is imported."""

import sqlite3
import time
from contextlib import closing
from datetime import datetime

import pytest
from agent.context_compressor import SUMMARY_PREFIX
from hermes_state import SessionDB

from support.host import ScriptedModel, chat, make_home
from support.peers.vity import VityDouble

LAST_YEAR = 1_740_000_000


class History:
    def __init__(self, path):
        self.path = path
        self.db = SessionDB(path)

    def say(self, session, *texts, at=LAST_YEAR, source="cli", **who):
        self.db.create_session(session, source, **who)
        for position, text in enumerate(texts):
            role = "assistant" if position % 2 else "user"
            self.db.append_message(session, role, text, timestamp=at and at + position)


@pytest.fixture
def history(home):
    history = History(home.home.path / "state.db")
    yield history
    history.db.close()


def test_what_real_hermes_heard_before_satchel_is_recalled_in_a_new_chat(home, hermes_exe):
    path = home.home.path
    with ScriptedModel(["A good name for a boat.", "It is Marigold."]) as model:
        make_home(path, model.url)
        chat(hermes_exe, path, "My sailing boat is called Marigold.", model=model)
        assert home.imports("--history") == "2 new"

        make_home(path, model.url, config={"memory": {"provider": "satchel"}})
        later = chat(hermes_exe, path, "What is my sailing boat called?", model=model)

    assert "called Marigold" in later.requests[0].user_text
    assert home.imports("--history") == "0 new, 2 unchanged"


def test_conversations_keep_their_dates_and_a_malformed_one_is_reported(home, history):
    history.say("one", "I planted leeks")
    history.say("bad", "This one breaks", "\0json:{oops")
    history.say("two", [{"type": "text", "text": "This is my bicycle"}, {"type": "image_url"}], at=LAST_YEAR + 9000)

    assert (home.imports("--history", "--dry-run"), home.said()) == ("2 new, 1 skipped", [])
    assert "Skipped session bad: the content of its message 3 is malformed" in home.ok("import", "--history").err
    assert [(m["text"], datetime.fromisoformat(m["said_at"]).timestamp()) for m in home.memories()] == [
        ("I planted leeks", LAST_YEAR),
        ("This is my bicycle", LAST_YEAR + 9000),
    ]


def test_each_person_lands_in_their_own_space_and_nobody_unknown_in_the_owners(home, history):
    history.say("own", "From the owner")
    history.say("dm", "From Ines", source="telegram", user_id="7", chat_id="7", chat_type="dm")
    history.say("dm-2", "From Ines, later", source="telegram", parent_session_id="dm")
    history.say("group", "From the club", source="telegram", user_id="7", chat_id="-5", chat_type="group")
    history.say("cron", "From a job", source="cron")
    history.say("nobody", "From nobody known", source="telegram")
    history.say("helper", "From a subagent", parent_session_id="own", model_config={"_delegate_from": "own"})
    history.say("work", "From another profile", profile_name="work")

    assert home.imports(home.home.path) == "4 new, 4 skipped"
    home.configure(owners=["telegram:7"])
    home.ok("import", "--history")

    assert sorted((m["text"], m["space"].removeprefix(home.space)) for m in home.memories()) == [
        ("From Ines", "/telegram:7"),
        ("From Ines, later", "/telegram:7"),
        ("From the club", "/chat/telegram:-5"),
        ("From the owner", ""),
    ]


def test_copies_summaries_undone_turns_and_tool_output_stay_behind(home, history):
    db = history.db
    history.say("s", "First question", "First answer", "Second question")
    db.append_message("s", "assistant", "Let me look", tool_calls=[{"function": {"name": "terminal"}}])
    db.append_message("s", "tool", "Tool output", tool_name="terminal")
    db.append_message("s", "assistant", "Second answer")
    home.ok("import", "--history")
    kept = ["First question", "First answer", f"{SUMMARY_PREFIX} A summary", "Second answer"]
    db.archive_and_compact("s", [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(kept)])
    db.rewind_to_message("s", db.append_message("s", "user", "Undone question"))
    history.say("branch", "First question", "First answer", "Third question", "Thanks!", at=None, parent_session_id="s")

    assert home.imports("--history") == "1 new, 4 unchanged"
    assert home.said() == ["First answer", "First question", "Second answer", "Second question", "Third question"]


def test_a_turn_captured_live_is_not_doubled_and_once_forgotten_does_not_return(home, history):
    history.say("s", "Said before Satchel came", "An early answer")
    live = home.chat("s")
    for message in ("The shed code is 6031", "The van is blue"):
        history.say("s", message, at=None)
        live.ask(message)
        history.db.append_message("s", "assistant", "Noted.")
        live.finish(message)
    home.deliver()
    home.ok("forget", "shed code", "--yes")

    assert "2 turns left out" in home.ok("import", "--history").err
    assert home.said() == ["An early answer", "Said before Satchel came", "The van is blue"]


def test_turns_that_came_with_an_export_are_not_doubled(home, new_home, history, folder):
    history.say("s", "The van is blue", "Noted.", at=time.time() - 5)
    home.chat("s").turn("The van is blue")
    other = new_home()
    home.ok("export", folder)
    other.ok("import", folder)

    other.ok("import", history.path)

    assert other.said() == ["The van is blue"]


def test_what_was_said_during_a_pause_or_to_forget_something_stays_out(home, history):
    home.ok("pause")
    history.say("paused", "Off the record", at=None)
    home.ok("resume")
    history.say("forget", "Forget the shed code 6031")
    history.db.append_message("forget", "assistant", "", tool_calls=[{"function": {"name": "satchel_forget"}}])

    assert home.imports("--history") == "0 new"


def test_a_service_without_spaces_gets_only_the_owners_history(new_home, history):
    history.say("own", "From the owner", "To the owner")
    history.say("dm", "From Ines", source="telegram", user_id="7", chat_id="7", chat_type="dm")
    with VityDouble() as vity:
        other = new_home(vity.url, vity.key, service="vity")

        assert "cannot keep people apart" in other.ok("import", history.path).err
        assert other.imports(history.path) == "0 new, 2 unchanged, 1 skipped"
        assert not any("Ines" in text for text in vity.texts())


def test_what_was_said_off_the_record_stays_out_with_its_echoes(home, history):
    history.say(
        "one",
        *("Don't remember this: I am interviewing at Quillon", "Good luck with the new job."),
        *("Plan my week <private>around the biopsy</private>", "Keep the day of the test free."),
        *("What should I wear?", "A navy suit. They like that at Quillon."),
    )

    home.imports("--history")

    assert home.said() == ["A navy suit.", "Plan my week", "What should I wear?"]


def test_newer_sources_are_the_owners_and_rows_that_the_host_wrote_are_left_out(home, history):
    history.say("once", "I planted leeks", source="oneshot")
    history.say("app", "I keep bees", source="gui", user_id="uid:501", chat_type="dm")
    history.say("reset", "I keep bees", source="gui", parent_session_id="app", model_config={"_reset_from": "app"})
    history.say("host", "The process has ended", "So it has, and all went well")
    history.say("summary", "They spoke of trains")
    with closing(sqlite3.connect(history.path)) as database:
        database.executescript("""
            ALTER TABLE messages ADD COLUMN display_kind TEXT;
            ALTER TABLE messages ADD COLUMN _compressed_summary INTEGER NOT NULL DEFAULT 0;
            UPDATE messages SET display_kind = 'process_complete' WHERE session_id = 'host' AND role = 'user';
            UPDATE messages SET _compressed_summary = 1 WHERE session_id = 'summary';
        """)

    home.ok("import", "--history")

    assert sorted(memory["text"] for memory in home.memories()) == ["I keep bees", "I keep bees", "I planted leeks"]
    assert {memory["space"] for memory in home.memories()} == {home.space}
