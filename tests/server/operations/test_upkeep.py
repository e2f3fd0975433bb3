"""A failure of the index's upkeep is reported, and the log to which the report points says where it happened."""

from contextlib import closing

from satchel_server.operations.upkeep import Upkeep
from satchel_server.store import open_store
from support.service import wait_until


def test_an_unexpected_failure_is_logged_with_its_place_and_without_its_message(tmp_path, caplog):
    text = "Ines takes the night train"

    def fail_to_wake():
        raise KeyError(text)

    with closing(open_store(str(tmp_path / "memory.db"))) as store, closing(Upkeep(store, fail_to_wake)) as upkeep:
        upkeep.start()
        wait_until(lambda: "cannot be brought up to date" in caplog.text)

        assert "KeyError: check the service's log" in upkeep.problem
    assert "in fail_to_wake" in caplog.text
    assert text not in caplog.text
