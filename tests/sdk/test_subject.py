import pytest

from satchel.subject import Subject


@pytest.mark.parametrize(
    ("subject", "reached", "spared"),
    [
        ("The shed codes", "my shed code is 6031", "The shed is green"),
        ("Will's address", "Will's address is 4 Elm Row", "Ana's address is 9 Mill Lane"),
        ("will's address", "The address of Will is 4 Elm Row", "Ana's address is 9 Mill Lane"),
        ("US visa", "My US visa ends in May", "My Canada visa ends in May"),
        ("vitamin d", "I take vitamin D", "I take vitamin C"),
        ("plan A", "We chose plan A", "We chose plan B"),
        ("Jane", "Ask jane's brother", "Rent is due on Jan 3"),
        ("what I said about a kiln", "Said the kiln is cracked", "The wheel is cracked"),
        ("猫", "我的猫叫小白", "我的狗叫小黑"),
        ("car", "Both cars are in the garage", "Mum's care home is on Elm Row"),
        ("car", "The car's tyres are new", "She cared for him, and is caring still"),
        ("care", "She cared for him", "The cars are outside"),
        ("plan", "We planned it", "The planes were late, and he planed the door"),
        ("bill", "Pay the bills", "A billion reasons"),
        ("new flat", "The new flats", "News of the flat"),
        ("wedding", "The wedding is in June", "See you on Wed"),
        ("batteries", "Change the battery", "Make the batter"),
        ("Mars", "A book on Mars", "Due on Mar 3"),
        ("university", "Two universities", "The universe"),
        ("माता", "मेरी माता दिल्ली में हैं", "मेरी बिल्ली का नाम मोती है"),
        ("அம்மா", "என் அம்மா வந்தார்", "அம்மி எங்கே"),
        ("Bjorn", "Bjørn's boat", "Bjork's boat"),
        ("Łukasz", "Ask Lukasz", "Ask Lukas"),
        ("strasse", "Die Straße", "Der Strass"),
        ("má", "Má tôi ở Huế", "Mà tôi ở Huế"),
        ("Москва", "Я живу в Москве", "Я купил Москвич"),
        ("محمد", "قال مُحَمَّد ذلك", "قال محمود ذلك"),
        ("고양이", "고양이가 아파요", "고양시에 살아요"),
        ("カー", "カーを買った", "カードを作った"),
        ("东京", "我住在东京附近", "京东的快递到了"),
        ("แมว", "ฉันมีแมวสองตัว", "ฉันมีหมาสองตัว"),
        ("Café Zoë", "We met at the cafe zoe", "We met at the café"),
        ("shed code", "shed " + "x " * 100 + "code", "shed " + "x " * 400 + "code"),
    ],
)
def test_a_subject_reaches_what_names_it_and_no_more(subject, reached, spared):
    assert Subject(subject).stands_in(reached)
    assert not Subject(subject).stands_in(spared)


@pytest.mark.parametrize("subject", ["", "  ", "the", "It", "*"])
def test_a_blank_subject_reaches_nothing(subject):
    assert not Subject(subject).stands_in("It is the one *")
