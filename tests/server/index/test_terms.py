import pytest

from satchel.text import fold
from satchel_server.index.terms import language_of, stored_terms, terms


def share_found(query, stored):
    weights, held = terms(query), stored_terms(stored)
    return sum(weight for term, weight in weights.items() if term in held) / sum(weights.values())


@pytest.mark.parametrize(
    ("stored", "queries"),
    [
        ("Ich habe eine Kaffeemaschine gekauft", ["Kaffee", "Maschinen", "Wo ist mein Kaffee?", "kaufen"]),
        ("Meine Bücher sind im Keller", ["Buch", "Bucher", "Wo ist das Buch?"]),
        ("Der Hund ist krank", ["Hunde", "Hunden"]),
        ("Compré unas canciones para mis gatos", ["canción", "cancion", "gato", "comprar", "¿Qué compramos?"]),
        ("Eu tenho duas reuniões com os animais", ["reunião", "reuniao", "animal", "Qual é a minha reunião?"]),
        ("J'ai acheté des journaux pour les chevaux", ["journal", "cheval", "acheter", "Où est mon journal ?"]),
        ("Ho comprato dei libri per la nonna", ["libro", "comprare", "Dove sono le nonne?"]),
        ("Benim kedilerim çok kitapları seviyor", ["kedi", "kitap", "Benim kedim nerede?"]),
        ("Saya sudah membaca bukunya", ["buku", "baca", "Apa yang dibaca?"]),
        ("Tôi thích cà phê sữa", ["ca phe", "cà phê"]),
        ("Я купил новую машину", ["машина", "машины", "новая машина", "купила"]),
        ("اشتريت السيارة والكتاب", ["سيارة", "سيارتي", "السيارات", "كتاب", "كتابي"]),
        ("मैंने किताबें और लड़कों को देखा", ["किताब", "किताबों", "लड़का", "लडका"]),
        ("我的咖啡机坏了", ["咖啡"]),
        ("新しいコーヒーメーカーを買いました", ["コーヒー"]),
        ("고양이가 아파요", ["고양이", "고양이는"]),
        ("The deploy of сервера failed", ["сервер", "deploying"]),
    ],
)
def test_a_word_is_found_in_another_form_with_or_without_accents(stored, queries):
    for query in queries:
        assert share_found(query, stored) >= 0.7, query
        assert share_found(fold(query), fold(stored)) >= 0.7, query


def test_a_note_too_terse_to_show_its_language_is_found_by_a_sentence():
    assert share_found("Wo ist mein Drucker?", "Drucker: Keller") > 0


def test_other_words_are_not_found():
    assert share_found("Wo ist mein Fahrrad?", "Ich habe eine Kaffeemaschine gekauft") == 0


@pytest.mark.parametrize(
    ("language", "function_words"),
    [
        ("de", "Was habe ich mit dir?"),
        ("es", "¿Cuál es el mío, y por qué?"),
        ("pt", "Onde você está com ele?"),
        ("fr", "Pourquoi c'est pour nous ?"),
        ("it", "Dove sono gli miei?"),
        ("tr", "Bu benim için değil"),
        ("id", "Apa yang saya mau?"),
        ("vi", "Cái này là của tôi"),
        ("ru", "Что у меня было?"),
        ("hi", "मेरा क्या है?"),
        ("ar", "أين أنا؟"),
        ("zh", "我的是什么"),
        ("ja", "どこですか"),
        ("ko", "내가 언제"),
    ],
)
def test_function_words_tell_the_language_and_are_not_terms(language, function_words):
    assert language_of(function_words) == language
    assert terms(function_words) == {}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Los Angeles flights", ["los", "angel", "flight"]),
        ("Call Müller", ["call", "muller"]),
        ("die casting plus welding", ["die", "cast", "plus", "weld"]),
        ("My son bought soy milk at the café", ["son", "buy", "soy", "milk", "cafe"]),
        ("reschedule preschool", ["reschedul", "preschool"]),
    ],
)
def test_english_is_not_taken_for_another_language(text, expected):
    assert language_of(text) == "en"
    assert stored_terms(text) == expected
    assert terms(text) == dict.fromkeys(expected, 1)
