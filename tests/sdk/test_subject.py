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
