"""What the model has in sight, when a session outlives its agent or its id is used again."""

API = {"platform": "api_server", "gateway_session_key": "ann"}


def test_a_resumed_chat_has_the_built_in_snapshot_that_it_began_with(profile):
    profile.chat().builtin(action="add", content="The desk is on floor 2")
    profile.chat("long")
    profile.chat().builtin(action="add", content="The kiln fires on Thursdays")
    profile.ok("sync")

    resumed = profile.chat("long")

    assert resumed.ask("Which floor is the desk on?") == ""
    assert "Thursdays" in resumed.ask("On which day does the kiln fire?")


def test_api_chats_that_open_alike_and_so_share_an_id_remember_each_other(profile):
    def ask(turn_number, message):
        manager = profile.chat("api-hi", **API).manager
        manager.on_turn_start(turn_number, message)
        return manager.prefetch_all(message)

    profile.chat("api-hi", **API).turn("My locker is 47")
    profile.ok("sync")
    assert ask(2, "What number is my locker?") == ""

    ask(1, "Hi")

    assert "47" in ask(2, "What number is my locker?")


def test_an_odd_session_id_costs_no_turn(profile):
    profile.chat("x" * 300).turn("My tent is green")
    profile.chat("two\twords").turn("My bike is red")

    assert profile.texts() == ["My tent is green", "My bike is red"]
    assert profile.status()["healthy"]
