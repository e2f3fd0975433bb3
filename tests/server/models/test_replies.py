"""What is taken from a language model that thinks aloud, or is cut off."""

import json

import pytest

from satchel_server.errors import UnusableError
from satchel_server.highlights.distill.llm import LanguageModel
from satchel_server.highlights.distill.summaries import Summary

DRAFT, ANSWER = '{"summary": "a draft"}', '{"summary": "the answer"}'


def body(content, finish_reason="stop"):
    return json.dumps({"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}).encode()


def ask(model, reply):
    model.summary = lambda material: reply()
    return LanguageModel(model.settings()).ask('Reply with {"summary": ""}', "I keep bees", Summary).summary


@pytest.mark.parametrize(
    "content",
    [
        f"{DRAFT}</think>{ANSWER}",
        f"<Thinking>{DRAFT}</Thinking>{ANSWER}",
        f"<thought>{DRAFT}</thought>{ANSWER}",
        f"[THINK]{DRAFT}[/THINK]{ANSWER}",
        f"<|channel|>analysis<|message|>{DRAFT}<|end|><|channel|>final<|message|>{ANSWER}",
        [{"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]}, {"type": "text", "text": ANSWER}],
    ],
)
def test_thinking_is_not_the_answer(model, content):
    assert ask(model, lambda: body(content)) == "the answer"


def test_thinking_that_never_ends_gives_nothing(model):
    with pytest.raises(UnusableError, match="JSON"):
        ask(model, lambda: body(f"<think>{DRAFT} But wait"))


def test_a_reply_that_our_limit_cut_off_is_asked_for_without_it(model):
    assert ask(model, lambda: body(DRAFT, "length") if model.limit else body(ANSWER)) == "the answer"


@pytest.mark.parametrize("content", [DRAFT, None])
def test_a_reply_that_is_cut_off_anyway_is_named_as_such(model, content):
    with pytest.raises(UnusableError, match="cut off"):
        ask(model, lambda: body(content, "length"))
