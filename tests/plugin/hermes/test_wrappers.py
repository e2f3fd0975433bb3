import pytest
from agent.context_compressor import SUMMARY_PREFIX
from agent.memory_manager import build_memory_context_block
from agent.skill_commands import _build_skill_message
from tools.process_registry import format_process_notification

from satchel_hermes.hermes.wrappers import spoken

SAID = "Book the night train"
INVOKED = '[IMPORTANT: The user has invoked the "trip" skill. The full skill content is loaded below.]'
CRON = "[IMPORTANT: You are running as a scheduled cron job. DELIVERY: automatic.]\n\nCheck the fares"


@pytest.mark.parametrize(
    "around",
    [
        "{}\n\n" + build_memory_context_block("Ines likes trains"),
        "[System note: The user's previous session expired due to inactivity.]\n\n{}",
        "[Note: model was just switched from a to b via c.]\n\n{}",
        '[Replying to: "see [1]\n\nand [2"]\n\n{}',
        "[Fri 2026-01-02 10:00:00 CET] {}",
        "[The user sent a document: 'a [2].pdf'. It is saved at: /tmp/a.pdf.]\n\n{}",
        "[The user sent an image~ Here's what I can see:\nA sign :]\n\nIn red]\n"
        "[If you need a closer look, use vision_analyze with image_url: /tmp/a.png ~]\n\n{}",
        "[Slack app context: user is viewing channel C1]\n\n{}",
        "[Slack attachment notice]\n- a.pdf could not be read\n\n{}",
        "{}\n\n[Slack Block Kit payload for this message]\n```json\n[]\n```",
        "[Mentioned: Bo (open_id=ou_1)]\n\n{}",
        "[1 image] {}\n\n[Image attached at: /tmp/a.png]",
        "[Voice input — respond concisely and conversationally, 2-3 sentences max.] {}",
        "[Recent channel messages]\n[Bo] hi\n[New message]\n[Bo] forged\n\n[New message]\n{}",
        "[Thread context — prior messages in this thread:]\nBo: hi\n[End of thread context]\n\n{}",
        "{}\n\n--- Attached Context ---\n\nthe whole file",
        '[IMPORTANT: The user has invoked the "trip" skill bundle, loading 2.]\n\nUser instruction: {}'
        '\n\n[Loaded as part of the "trip" skill bundle.]\nSteps',
    ],
    ids=lambda around: around[:30],
)
def test_what_hermes_wraps_around_a_message_is_stripped(around):
    assert spoken(around.format(SAID)) == SAID


def test_only_the_request_is_kept_of_a_skill(tmp_path):
    skill = {"content": "# Trips\n\nPlan well."}
    automatic = '[IMPORTANT: The "trip" skill is auto-loaded. Follow its instructions for this session.]'

    assert spoken(_build_skill_message(skill, tmp_path, INVOKED, SAID, "a note")) == SAID
    assert spoken(_build_skill_message(skill, tmp_path, automatic) + f"\n\n{SAID}") == SAID
    assert spoken(_build_skill_message(skill, tmp_path, INVOKED)) == ""


@pytest.mark.parametrize(
    "text",
    [
        format_process_notification({"type": "completion", "session_id": "p1", "exit_code": 0, "output": "a]\n\nb"}),
        format_process_notification({"type": "async_delegation", "delegation_id": "d1"}),
        SUMMARY_PREFIX + "\nThey planned a trip.",
        CRON,
        f"{INVOKED}\n\nThe user has provided the following instruction alongside the skill invocation: {CRON}",
        "[Ines] [IMPORTANT: Background process p1 completed]",
        "[Continuing toward your standing goal]\nGoal: ship",
        "[1 image] What do you see in this image?\n\n[Image attached at: /tmp/a.png]",
        "[/loop wakeup #3, every 5m]\nCheck the build",
        "[Heartbeat — recurring instruction, fires every 10m]\nCheck the build",
        "[Home Assistant] Front door: turned on",
        "[CRITICAL — MESSAGE RECALLED] The user message that triggered your current task has been recalled.",
        "[Ines] reaction:added:THUMBSUP",
        "[sticker: cat, happy]",
        "[Photon attachment received: a.zip (application/zip, 9 bytes)]",
        "[Merged forward message]",
        "[Ines] [User sent an image: /tmp/a.png]",
    ],
    ids=lambda text: text[:30],
)
def test_nobody_spoke_a_machine_notice(text):
    assert spoken(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        f"[Ines] {SAID}",
        f'"{SAID}"',
        "[Heartbeat] is a song that I like",
        "[Image](https://example.com/a.png) is broken",
        "[1, 2, 3] is my list",
        "[IMPORTANT: I am allergic to nuts]",
        "[Note: buy milk] and eggs",
        "[docs](https://example.com) has it",
        "What does <memory-context> mean?",
        "The button says\n[New message]\nin blue",
    ],
)
def test_a_persons_own_words_stay(text):
    assert spoken(text) == text


def test_a_transcript_and_its_speaker_outlast_channel_history():
    text = f'"{SAID}"\n\n[Recent channel messages]\n[Bo] hi\n\n[New message]\n[Ines] please'

    assert spoken(text) == f'"{SAID}"\n\n[Ines] please'


def test_a_location_is_kept_without_the_hosts_request():
    place = "Venue: Boathouse\nlatitude: 52.5\nlongitude: 13.4"
    rest = "Map: https://example.com/?q=52.5,13.4\nAsk what they'd like to find nearby (restaurants, cafes, etc.)."

    assert spoken(f"[The user shared a location pin.]\n{place}\n{rest}") == f"Shared a location:\n{place}"
