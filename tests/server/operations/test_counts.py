from satchel_server.operations.counts import RecentCounts


def test_only_a_large_count_is_reused_and_only_for_its_own_account():
    waiting = {1: 5, 2: 0}
    counts = RecentCounts(waiting.get)
    assert counts.of(1) == 5

    waiting[1] = 900_000
    assert counts.of(1) == 900_000
    waiting[1] = 899_000
    assert (counts.of(1), counts.of(2)) == (900_000, 0)
