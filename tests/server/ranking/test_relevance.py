"""What is recalled, and when nothing is. The cases were written and labelled by a language model."""

import pytest

from support import life


@pytest.mark.parametrize(("question", "answer"), life.QUESTIONS)
def test_the_answer_is_among_the_first_three_notes(full, question, answer):
    assert answer in "\n".join(full.recall(question)[:3])


@pytest.mark.parametrize(("question", "answer"), life.QUESTIONS)
def test_the_answer_is_recalled_when_it_is_the_only_memory(empty, question, answer):
    message = next(turn.user for turn in life.turns() if answer in turn.user)
    empty.say(message)

    assert empty.recall(question) == [message]


def test_unrelated_prompts_get_nothing_even_if_they_share_a_word(full):
    answered = [prompt for prompt in life.UNRELATED if full.recall(prompt)]

    assert len(answered) <= 1, answered


def test_one_shared_word_is_no_reason_to_recall_but_a_search_finds_it(empty):
    empty.save("The piano needs a new string")

    assert empty.recall("Reverse a string in Go") == []
    assert empty.search("string") == ["The piano needs a new string"]


@pytest.mark.parametrize("nonsense", ["xqzvk", "flurble wibbix", "qwrtp zzkx 99887766", "quantum chromodynamics"])
def test_a_search_for_nonsense_finds_nothing(full, nonsense):
    assert full.search(nonsense) == []


def test_one_clear_answer_gets_a_short_block(full):
    assert full.recall("What's my locker number?") == ["My locker at the pool is number 47."]
    assert max(len("".join(full.recall(question))) for question, _ in life.QUESTIONS) < 2000


@pytest.mark.parametrize(
    ("question", "advice", "passage"),
    [
        ("What did you recommend for backing up my photos?", life.BACKUP_ADVICE, "restic"),
        ("Where did you suggest I stay in Slovenia?", life.TRIP_ADVICE, "Pension Rozic"),
        ("Which guesthouse in Bohinj was it?", life.TRIP_ADVICE, "Pension Rozic"),
    ],
    ids=["backup", "lodging", "guesthouse"],
)
def test_a_long_answer_is_shown_by_the_passage_that_matters(full, question, advice, passage):
    best = full.matches(question, purpose="recall", max_chars=1000)[0]

    assert passage in best.text
    assert best.excerpt
    assert full.client.get(best.id).text == advice


def test_a_short_reply_comes_with_the_question_that_it_answers(full):
    assert "About three, the shelter thinks." in full.recall("How old is my dog?")


def test_an_earlier_question_is_recalled_only_for_its_own_subject(empty):
    empty.say("Which locker is mine?", "Where did I park the car?")

    assert empty.recall("What colour is my bike?") == []
    assert empty.recall("Did I ask about a locker?") == ["Which locker is mine?"]


def test_having_asked_before_does_not_hide_the_answer(empty):
    empty.say("The boat is called Wren.", "What is my boat called?")

    assert empty.recall("What is my boat called?")[0] == "The boat is called Wren."


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("nas-02", "The spare one"),
        ("Is nas-07 up?", "The home server"),
        ("ls: cannot access /srv/pics", "The home server"),
        ("Please write a status line for OPS-4412 in the style of a pirate", "the full disk"),
        ("ping 192.168.4.1 times out", "The router"),
        ("What do you know about zebrafrost?", "the marker"),
    ],
)
def test_exact_things_come_first(full, question, answer):
    assert answer in full.recall(question)[0]


@pytest.mark.parametrize(
    ("thing", "question"),
    [
        ("QX7-55120", "The build fails with QX7-55120 when linking, why?"),
        ("#4417", "What did I say about 4417?"),
        ("quillwort", "quillwort"),
    ],
)
def test_an_exact_thing_is_found_deep_in_a_text_about_something_else(empty, thing, question):
    empty.say(life.TRIP_ADVICE.replace("walnuts", f"walnuts ({thing})"))

    assert thing in empty.recall(question)[0]


@pytest.mark.parametrize("query", ["nas-07", "/srv/pics", '"nas', "8443"])
def test_punctuation_is_not_syntax(empty, query):
    empty.save("nas-07 serves /srv/pics on :8443")

    assert empty.search(query) == ["nas-07 serves /srv/pics on :8443"]


@pytest.mark.parametrize(
    "query",
    ["NOT (", "*", "?", "'; --", "\u200b", "a" * 4000, "in 9999-99-99", "31 February 2024"],
    ids=lambda query: ascii(query[:20]),
)
@pytest.mark.parametrize("purpose", ["search", "recall", "knowledge"])
def test_a_query_without_a_subject_finds_nothing_and_is_no_error(empty, query, purpose):
    empty.save("nas-07 serves /srv/pics on :8443")

    assert empty.search(query, purpose=purpose) == []
