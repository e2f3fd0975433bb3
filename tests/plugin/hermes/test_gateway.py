"""A real `hermes gateway`, with two people and a group on Signal."""

import subprocess
from uuid import uuid4

import pytest

from support.host import ScriptedModel, hermes_env, make_home
from support.service import wait_until
from support.signal_daemon import ACCOUNT, SignalDaemon

OWNER, FRIEND = "+15550100001", "+15550100002"
QUESTION = "Which locker is mine?"


@pytest.fixture
def say(profile, hermes_exe, tmp_path):
    """Sends a message over Signal, waits for the reply, and gives the message as the model saw it."""
    replies = []

    def reply(request):
        replies.append((f"Noted as {uuid4().hex[:6]}", request.user_text))
        return replies[-1][0]

    def say(sender, text, group=None):
        count = len(replies)
        signal.receive(sender, text, group)
        wait_until(lambda: replies[count:] and any(replies[count][0] in sent for sent in signal.sent), 80, "a reply")
        return replies[count][1]

    with SignalDaemon() as signal, ScriptedModel(reply) as model, (tmp_path / "gateway.log").open("wb") as log:
        config = {"memory": {"provider": "satchel"}, "platform_toolsets": {"signal": ["memory"]}}
        make_home(profile.home.path, model.url, config=config)
        environment = hermes_env(hermes_exe, profile.home.path, model) | {
            "SIGNAL_HTTP_URL": signal.url,
            "SIGNAL_ACCOUNT": ACCOUNT,
            "SIGNAL_ALLOWED_USERS": f"{OWNER},{FRIEND}",
            "SIGNAL_GROUP_ALLOWED_USERS": "club",
        }
        command = [hermes_exe, "gateway", "run"]
        with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as gateway:
            try:
                yield say
            finally:
                gateway.kill()


def test_the_owner_a_friend_and_their_group_each_have_their_own_memory(profile, say):
    profile.configure(owners=[f"signal:{OWNER}"])
    profile.ok("store", "My locker is number 47")

    assert "number 47" in say(OWNER, QUESTION)
    assert "number 47" not in say(FRIEND, "My locker is number 82")
    assert "locker is number" not in say(OWNER, QUESTION, group="club")
    say(FRIEND, "The club's shed code is 6031", group="club")
    wait_until(lambda: "6031" in str(profile.texts()) and "number 82" in str(profile.texts()), 30, "the turns")

    assert "6031" in say(OWNER, "What is the club's shed code?", group="club")
    assert "number 82" not in say(OWNER, "Is my locker still the same number?")
    assert "number 82" in profile.chat(platform="signal", user_id=FRIEND, chat_type="dm").ask(QUESTION)
