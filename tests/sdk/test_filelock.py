from satchel.filelock import FileLock


def test_a_lock_has_one_holder_until_it_is_released(tmp_path):
    first, second = FileLock(tmp_path / "lock"), FileLock(tmp_path / "lock")

    assert first.acquire()
    assert second.is_held() and not second.acquire()
    first.release()
    assert not second.is_held()


def test_one_who_is_only_looking_is_not_taken_for_a_holder(tmp_path):
    onlooker = FileLock(tmp_path / "lock")

    assert onlooker.acquire(shared=True)
    assert not FileLock(tmp_path / "lock").is_held()
    onlooker.release()
