from satchel_hermes.service import breaker


def test_one_try_is_allowed_once_probing_has_lapsed(monkeypatch):
    tripped = breaker.Breaker()
    for _ in range(3):
        assert tripped.allows("route")
        tripped.record(succeeded=False)
    assert not tripped.allows("route")

    with monkeypatch.context() as long_after:
        long_after.setattr(breaker, "_PROBE_FOR_SECONDS", 0)
        assert tripped.allows("route")

    tripped.record(succeeded=False)
    assert not tripped.allows("route")
