import pytest

from support.person import Person


@pytest.fixture
def me(client, http):
    return Person(client, http)


@pytest.fixture
def busy_me(me):
    """Someone with other things in memory, among which the right one must be found."""
    me.chat(
        ("how long do i boil an egg", "Seven minutes for a soft yolk."),
        ("my brother Ivo lives in Ghent", "Noted."),
        ("the greenhouse thermostat is set to 12 degrees", "Got it."),
        ("i take the 7.40 bus to the office", "Understood."),
    )
    return me
