import pytest

from satchel_hermes.screen.filler import is_filler


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ok",
        "👍",
        "Got it!",
        "[Ines] thanks",
        "Sure, let me know if you need anything else",
        "¡Gracias!",
        "好的，谢谢",
        "好的谢谢你",
        "ठीक है, बहुत धन्यवाद",
        "تمام، شكراً جزيلاً",
        "Beleza, muito obrigada",
        "Понял, большое спасибо",
        "了解です。ありがとうございました",
        "Alles klar, danke dir",
        "Parfait, merci bien",
        "알겠어요 고마워요",
        "Ho capito, grazie",
        "Tamam, çok teşekkürler",
        "Oke, terima kasih banyak",
        "Được rồi, cảm ơn bạn",
    ],
)
def test_pleasantries_are_filler(text):
    assert is_filler(text)


@pytest.mark.parametrize("text", ["Lisbon", "47", "No", "why?", "ok, Tuesday", "Thanks, I moved to Porto", "北京"])
def test_a_short_answer_is_not_filler(text):
    assert not is_filler(text)
