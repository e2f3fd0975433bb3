"""The messages here are model-written."""

import pytest

from satchel_hermes.screen.private import PrivateWords, asks_not_to_be_remembered, on_record, without_tagged

REQUESTS = """
Off the record, don't remember this: I am leaving my job
off the record I'm leaving my job
I am leaving my job. Please don’t remember that.
I am leaving my job (don't save this)
dont remember this but i'm leaving my job
[Ines] Keep this off the record — we are selling
I don't want you to remember what follows. We are selling.
Could you please not remember this? We are selling.
We are selling, do not store this in your memory
Don't remember this ok? We are selling.
Don't remember that I am leaving
不要记住这个：我要辞职了
这件事别记下来，我要辞职了
No recuerdes esto: voy a dejar mi trabajo
Voy a dejar mi trabajo, pero no guardes esto por favor
इसे याद मत रखना, मैं नौकरी छोड़ रहा हूँ
لا تتذكر هذا: سأترك عملي
Não guarde isso: vou sair do emprego
Не запоминай это, я увольняюсь
これは覚えないでください。会社を辞めます。
オフレコですが、会社を辞めます
Merk dir das bitte nicht: Ich kündige.
Ne retiens pas ça, je démissionne
N'enregistre pas ceci : je démissionne
이건 기억하지 마세요. 회사를 그만둡니다.
Non ricordare questo: mi licenzio
Bunu kaydetme lütfen, işi bırakıyorum
Tolong jangan ingat ini, saya mau berhenti kerja
Đừng nhớ điều này nhé, tôi sắp nghỉ việc
"""
NEAR_MISSES = """
I don't remember this song
I don't remember this.
don't remember this song, who sings it?
You don't remember this?
Don't remember this?
Why don't you remember this
Don't forget this: the boat is called Wren
Remember this: the boat is called Wren
Don't save this file yet
Don't store this in the fridge
The minister spoke off the record
What does "off the record" mean?
She took two seconds off the record
Off the Record is my favourite podcast
我不记得这首歌了
别忘了记住这个
No recuerdo esto
मुझे यह याद नहीं है
لا أتذكر هذا
Não lembro disso
Я не запоминаю это
これは覚えていない
オフレコとは何ですか
Ich merke mir das nicht
Je ne retiens pas ça
이건 기억하지 못해요
Non ricordo questo
Bunu hatırlamıyorum
Saya tidak ingat ini
Tôi không nhớ điều này
"""


@pytest.mark.parametrize("message", REQUESTS.strip().split("\n"))
def test_a_request_puts_the_whole_message_off_the_record(message):
    assert on_record(message) == ""


@pytest.mark.parametrize("message", NEAR_MISSES.strip().split("\n"))
def test_talk_about_remembering_stays_on_the_record(message):
    assert on_record(message) == message


def test_a_request_is_found_at_either_end_of_a_long_message():
    pasted = "line of a log\n" * 10_000

    assert asks_not_to_be_remembered(f"Off the record:\n{pasted}")
    assert asks_not_to_be_remembered(f"{pasted}Don't remember this.")


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>x</private> b <PRIVATE >y\nz</ Private> c", "a  b  c"),
        ("a <private>x <private>y</private> z</private> b", "a  b"),
        ("a <private>x, and it is never closed", "a"),
        ('<private reason="health">x</private>', ""),
        ("a </private> b", "a </private> b"),
        ("What does `<private>` do? Use <private> tags.", "What does `<private>` do? Use <private> tags."),
        ("<privateKey>a</privateKey>", "<privateKey>a</privateKey>"),
    ],
)
def test_what_is_in_private_tags_goes(text, kept):
    assert without_tagged(text) == kept


def test_a_reply_loses_only_the_sentences_that_echo():
    private = PrivateWords(["Plan a walk <private>I have lupus</private>"])

    assert private.without_echoes("Take the 2.5 km walk. With lupus, avoid sun!\nBring water") == (
        "Take the 2.5 km walk. Bring water"
    )


def test_what_is_later_said_openly_is_no_longer_private():
    private = PrivateWords(["<private>I have lupus</private>", "You can note that I have lupus"])

    assert private.without_echoes("With lupus, avoid sun.") == "With lupus, avoid sun."
