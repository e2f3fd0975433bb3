"""What I said in one chat reaches the next when it matters: my rules, corrections and open work."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from satchel import Memory, Origin, Turn
from satchel.models import Changes, local_now
from satchel_hermes.engine.block import DUE
from support import faults
from support.profile import wishes


@pytest.fixture
def earlier(profile, service, key):
    """Hold a chat some days ago. Each turn is my message, or that and the reply."""
    client = service.client(key)

    def hold(days, *turns):
        began = local_now() - timedelta(days=days)
        pairs = [(turn, "") if isinstance(turn, str) else turn for turn in turns]
        client.capture(
            Turn(
                user=user,
                assistant=reply,
                session=f"chat-{days}",
                space=profile.space,
                said_at=began + timedelta(seconds=n),
            )
            for n, (user, reply) in enumerate(pairs)
        )

    return hold


def ask(profile, message, **caller):
    profile.ok("sync")
    return profile.chat(**caller).ask(message)


@pytest.mark.parametrize("tokens", [50, 60, 1000])
def test_a_wrong_answer_never_comes_without_my_correction(profile, tokens):
    chat = profile.chat()
    chat.turn("what's the ip of tofu", "The IP of tofu is 10.20.0.99.")
    chat.turn("no thats wrong, its 10.20.0.10", "Sorry about that.")
    profile.configure(max_recall_tokens=tokens)

    assert "10.20.0.10" in ask(profile, "what's the ip of tofu")


def test_a_denial_and_my_old_question_are_not_shown(profile, earlier):
    earlier(9, ("What is my cat called?", "I don't have any information about your cat's name."))
    earlier(3, "We adopted a cat and named her Juniper.")

    block = ask(profile, "What is my cat called?")

    assert "Juniper" in block and "information" not in block and "called?" not in block


def test_an_edit_is_dated_when_i_made_it_however_late_it_is_delivered(profile, earlier, service, key, network):
    client = service.client(key)
    saved = client.store("I am allergic to walnuts", space=profile.space, said_at=local_now() - timedelta(days=30))
    earlier(10, "I am allergic to walnuts, so leave them out of the cake.")
    network.mode = faults.DOWN
    began = local_now()
    profile.memory.correct(saved.id, profile.space, Changes(text="I am allergic to cashews"), 0)
    ended = local_now()
    network.mode = faults.PASS

    block = ask(profile, "Which nuts am I allergic to?")

    assert began <= client.get(saved.id, spaces=[profile.space]).said_at <= ended
    assert block.index("cashews") > block.find("walnuts")


def test_my_rule_reaches_a_task_in_other_words(profile, earlier):
    earlier(30, "always use uv, never pip")

    assert "always use uv, never pip" in wishes(ask(profile, "set up a new python project"))


@pytest.mark.parametrize("message", ["give me a paella recipe", "what am I allergic to?", "book me a restaurant"])
def test_what_i_said_in_passing_comes_when_it_matters(profile, earlier, message):
    earlier(20, "Long day. We skipped the harbour place because shellfish puts me in hospital. How do I sort a list?")

    assert "shellfish" in ask(profile, message)


def test_a_revoked_rule_gives_way_to_the_new_one(profile, service, key):
    said_at, origin = local_now() - timedelta(days=30), Origin(kind="cli")
    service.client(key).store(
        "Use bullet points in answers", type="preference", space=profile.space, said_at=said_at, origin=origin
    )
    profile.chat().turn("No more bullet points, please")

    block = ask(profile, "Summarise my options for a new laptop")

    assert "No more bullet points" in block and "Use bullet points" not in wishes(block)


def test_an_order_for_one_piece_of_work_does_not_follow_me(profile, earlier):
    earlier(2, "For this letter only, write in a very formal tone.", "Make it shorter and drop the last paragraph.")

    assert wishes(ask(profile, "Write a birthday message for my brother")) == ""


def test_what_i_said_in_a_role_comes_only_with_its_frame(profile, earlier):
    earlier(4, "I will speak as a smuggler from my novel", "I am allergic to penicillin", "None of that was about me")

    block = ask(profile, "Am I allergic to any medicine?")

    assert "penicillin" not in block or "None of that" in block or "smuggler" in block
    assert "penicillin" not in profile.ok("about").out


def test_what_is_open_leaves_out_what_i_closed(profile, earlier):
    earlier(14, "I still need to renew the parking permit")
    earlier(12, "I have to call the plumber about the boiler")
    earlier(7, "got the new permit, so that's done")

    block = ask(profile, "What's still open?")

    assert "plumber" in block
    assert "need to renew" not in block or "that's done" in block
    assert "need to renew" not in profile.ok("about").out


def test_what_is_coming_is_dated_from_the_day_i_said_it_and_comes_in_order(profile, earlier):
    earlier(0, "I have to hand in the tax return in 5 days.", "My dentist appointment is tomorrow.")
    earlier(60, "My flight to Oslo is tomorrow.")

    due = ask(profile, "Help me plan my work").partition(DUE)[2].splitlines()[1:]

    days = [f"due {(local_now() + timedelta(days=days)).date()}" for days in (1, 5)]
    assert len(due) == 2
    assert days[0] in due[0] and "dentist" in due[0] and days[1] in due[1] and "tax" in due[1]


def test_a_month_that_i_ask_about_is_the_coming_one(profile, earlier):
    month = f"{local_now() + timedelta(days=62):%B}"
    earlier(303, "We repainted the kitchen today and it took ages.")
    earlier(5, f"My sister's wedding is on 12 {month}.")

    block = ask(profile, f"What is scheduled in {month}?")

    assert "wedding" in block and "kitchen" not in block


def test_an_old_preference_that_bears_on_my_message_is_shown_among_many(profile, service, key):
    texts = ["I am allergic to peanuts"]
    texts += [f"For report number {number} I like the charts laid out in {number + 1} columns" for number in range(27)]
    service.client(key).store_many(
        Memory(text=text, type="preference", space=profile.space, said_at=local_now() - timedelta(days=40 - age))
        for age, text in enumerate(texts)
    )

    assert "peanuts" in ask(profile, "Suggest a snack for my train ride")


@pytest.mark.parametrize("message", ["order more cat food", "order more food for my cat"])
def test_the_wording_of_a_task_does_not_decide(profile, earlier, message):
    earlier(15, "Our cat Juniper only eats the salmon kibble from Purrfect.")

    assert "salmon kibble" in ask(profile, message)


@pytest.fixture
def two_projects(earlier):
    earlier(9, "We deploy stockly to Fly with the release script.", "Next for stockly is the barcode scanner.")
    earlier(8, "We deploy plantly to Heroku with a git push.", "Next for plantly is the watering reminder.")


def test_the_working_directory_is_a_hint_and_never_a_wall(profile, two_projects):
    assert "Fly" in ask(profile, "How do we deploy this?", cwd="/home/ines/stockly")
    assert "Heroku" in ask(profile, "How do we deploy plantly?", cwd="/home/ines/stockly")


def test_a_message_that_anyone_could_send_gets_nothing(profile, earlier):
    earlier(6, "The invoice from the roofer has been received, and I paid it on Monday.")

    assert ask(profile, "make this sentence shorter: we wish to inform you that the invoice has been received") == ""


def test_an_error_that_i_paste_again_brings_its_fix(profile, earlier):
    error = "OperationalError: could not connect to server: No such file or directory /tmp/.s.PGSQL.5432"
    earlier(11, (error, "Set PGHOST to /var/run/postgresql, where Debian keeps the socket."))

    assert "PGHOST" in ask(profile, error)


@pytest.mark.parametrize("message", ["where did we leave off?", "let's continue"])
def test_resuming_gives_the_end_of_my_last_chat_in_order(profile, earlier, message):
    earlier(20, "I left my annual leave request with Ana.")
    earlier(
        2,
        ("Let's migrate my blog to Hugo.", "The posts are converted."),
        ("Now fix my RSS feed.", "Only the dates remain."),
    )
    earlier(1, ("What is the capital of Peru?", "Lima."))

    block = ask(profile, message)

    assert -1 < block.find("Hugo") < block.find("RSS feed") < block.find("dates remain")
    assert "annual leave" not in block and "Lima" not in block


def test_resuming_a_project_gives_the_end_of_its_last_chat(profile, two_projects):
    block = ask(profile, "where did we leave off with stockly?")

    assert "barcode" in block and "watering" not in block


def test_asking_about_a_day_gives_that_days_chats(profile, earlier):
    weekday = f"{local_now() - timedelta(days=2):%A}"
    earlier(70, f"The bins go out every {weekday}.")
    earlier(2, "Help me repot the fig tree.")

    block = ask(profile, f"what did we do on {weekday.lower()}?")

    assert "fig tree" in block and "bins" not in block


def test_the_agent_can_read_a_period_and_around_a_note(profile, earlier):
    earlier(9, "An older chat")
    earlier(5, *((f"Step {number}", f"Reply {number}") for number in range(30)))
    earlier(4, "Help me repot the fig tree.")
    chat, today = profile.chat(), local_now().date()

    period = chat.tool("recall", since=str(today - timedelta(days=6)), until=str(today - timedelta(days=3)))
    texts = [each["text"] for each in period["memories"]]
    around = chat.tool("recall", id=period["memories"][3]["id"], limit=4)["memories"]

    assert texts == [*(f"Step {number}" for number in range(19)), "Help me repot the fig tree."] and period["more"]
    assert [each["text"] for each in around] == ["Step 2", "Reply 2", "Step 3", "Reply 3", "Step 4"]
    assert "query" in chat.tool("recall")["error"]


def test_the_agent_can_say_when_a_memory_applies_but_cannot_set_the_markers_tags(profile):
    chat = profile.chat()
    chat.tool(
        "store",
        text="Voucher QX-4417 is unused",
        applies_when="book a hotel, or a flight",
        tags=["a", "satchel:dismissed:0", "satchel:when:x"],
    )

    assert "QX-4417" in ask(profile, "Book me a hotel in Lisbon")
    assert profile.ok("list", "--json").json()[0]["tags"] == ["a", "satchel:when:book a hotel, or a flight"]
    assert "#a" in profile.ok("list").out and "when:" not in profile.ok("list").out


@pytest.mark.parametrize("saving", ["said", "stored"])
def test_who_owes_whom_is_not_taken_for_a_copy(profile, saving):
    debts = ["Alice owes Bob 50 euros", "Bob owes Alice 50 euros"]
    for debt in debts:
        if saving == "said":
            profile.chat().turn(debt)
        else:
            profile.ok("store", debt)

    block = ask(profile, "Who owes 50 euros, Alice or Bob?")

    assert all(debt in block for debt in debts)


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_notes_are_dated_by_hermess_calendar(profile, service, key, network, zone):
    profile.home.hermes_config.write_text(
        f"timezone: '{zone}'  # mine\r\nmemory:\r\n  provider: satchel\r\n", "utf-8-sig"
    )
    said_at = datetime(2025, 3, 3, 10, 30, tzinfo=UTC)  # Another day in both zones.
    service.client(key).store("The kiln fires on Thursdays", space=profile.space, said_at=said_at)
    day, offset = str(said_at.astimezone(ZoneInfo(zone)).date()), datetime.now(ZoneInfo(zone)).isoformat()[-6:]
    profile.chat().turn("My tent is green")

    assert f"[{day}, saved] The kiln" in ask(profile, "On which day does the kiln fire?")
    assert offset.encode() in [request.body for request in network.requests if b"kiln fire?" in request.body][-1]
    assert profile.ok("list", "--json").json()[0]["said_at"].endswith(offset)
    assert day in profile.ok("list").out
    assert profile.chat().tool("recall", since=day, until=day)["memories"][0]["date"] == day
    assert "1 memory" in profile.run("forget", "--everything", "--since", day, "--until", day).out


def test_the_brief_keeps_to_its_setting_and_comes_again_after_compression(profile, patient_greeting):
    for number in range(12):
        profile.ok("store", f"Shelf {number} of the studio holds glaze number {number + 50}", "--pin")
    profile.configure(max_brief_tokens=100)
    chat = profile.chat("long")
    prompt, brief = chat.provider.system_prompt_block(), chat.ask("hello")

    assert 150 < len(brief) <= 400 and chat.ask("thanks") == ""
    chat.manager.on_session_switch("long", reason="compression")
    assert (chat.ask("thanks"), chat.provider.system_prompt_block()) == (brief, prompt)
    profile.configure(max_recall_tokens=150)
    assert len(brief) < len(ask(profile, "Which glaze does each shelf of the studio hold?")) <= 600
    profile.configure(profile_warmup=False)
    assert profile.chat().ask("hello") == ""
