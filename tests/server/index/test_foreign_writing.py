import pytest

from satchel_server.embedding import foreground
from satchel_server.embedding.probes import PASSAGES
from satchel_server.index.foreign_writing import ForeignWriting

WRITTEN = {
    "de": ["Ich wohne jetzt in Köln", "Kannst du mir ein Rezept vorschlagen?", "Morgen habe ich einen Zahnarzttermin"],
    "es": [
        "no me gusta nada el cilantro",
        "el vuelo a Zaragoza sale de Stansted a las 7",
        "tengo que comprar un regalo",
    ],
    "pl": ["Mam alergię na orzechy", "Jutro jadę pociągiem do Gdańska", "Moja siostra pracuje w szpitalu"],
    "zh": ["我对花生过敏，请记住", "明天下午我要去看牙医", "帮我写一封请假的邮件"],
    "hi": ["मुझे मूंगफली से एलर्जी है", "कल मेरी परीक्षा है, मुझे डर लग रहा है", "मेरी बहन दिल्ली में रहती है"],
}
STILL_ENGLISH = [
    "What does Schadenfreude mean?",
    "How do I pronounce 谢谢 when I thank my host?",
    "Is Здравствуйте too formal for a friend?",
    "kubectl rollout restart deploy/nginx --namespace staging",
    "nas runs truenas, raidz1, zfs scrub weekly",
    "dinner w/ Søren Kjærgaard, Nørrebro, friday",
    "SELECT uid, sum(amt) FROM txn GROUP BY uid",
    "lol nah bruh thats cap fr",
    "ciao",
    "12345 !!! 🎉🎉🎉🎉🎉",
]


def is_found(messages):
    return ForeignWriting(lambda limit: dict(list(enumerate(messages))[-limit:])).is_found()


@pytest.mark.parametrize("language", WRITTEN)
def test_three_messages_are_enough_in_a_new_home(language):
    assert is_found(["hi", *WRITTEN[language]])


def test_an_english_home_needs_five():
    foreign = [*WRITTEN["de"], *WRITTEN["zh"]]

    assert not is_found([*PASSAGES, *foreign[:4]])
    assert is_found([*PASSAGES, *foreign[:5]])


def test_pasted_words_names_code_and_one_repeated_message_do_not_count():
    assert not is_found(STILL_ENGLISH)
    assert not is_found([WRITTEN["de"][0]] * 20)


def test_only_the_costly_tests_wait_for_the_first_search(monkeypatch):
    waits = []
    monkeypatch.setattr(foreground, "await_first_search", lambda: waits.append(True))

    assert not is_found([f"I think that it is in the shed, on shelf {number}" for number in range(9)])
    assert not waits
    assert is_found(WRITTEN["de"])
    assert waits
