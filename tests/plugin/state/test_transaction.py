import sqlite3
from contextlib import closing

import pytest

from satchel_hermes.errors import OutboxError
from satchel_hermes.state.transaction import State


@pytest.fixture
def state(tmp_path):
    state = State(tmp_path)
    with state.transaction() as tx:
        tx.marks.set("colour", "green")
    yield state
    state.database.close_idle()


def colour(state):
    with state.read_only() as tx:
        return tx.marks.get("colour")


@pytest.mark.parametrize("kind", [State.transaction, State.best_effort])
def test_a_block_that_raises_changes_nothing(state, kind):
    with pytest.raises(KeyError), kind(state) as tx:
        tx.marks.set("colour", "red")
        raise KeyError

    assert colour(state) == "green"


def test_a_read_only_block_keeps_no_change(state):
    with state.read_only() as tx:
        tx.marks.set("colour", "red")

    assert colour(state) == "green"


def test_while_another_program_writes_reading_goes_on_and_bookkeeping_is_dropped(state):
    with closing(sqlite3.connect(state.database.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with state.best_effort() as tx:
            tx.marks.set("colour", "red")
        with pytest.raises(OutboxError, match="Close the program"), state.transaction(patient=False):
            pass
        assert (tx.dropped, colour(state)) == (True, "green")

    with state.best_effort() as tx:
        tx.marks.set("colour", "red")
    assert (tx.dropped, colour(state)) == (False, "red")
