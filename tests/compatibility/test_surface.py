"""A program written against a release keeps working."""

from support import surface


def test_nothing_public_has_gone_or_demands_more():
    assert surface.broken(surface.recorded(), surface.current()) == []


def test_requiring_less_is_compatible_and_requiring_more_is_not():
    promised = ["tool t requires: a, b"]

    assert surface.broken(promised, {"tool t requires: a"}) == []
    assert surface.broken(promised, {"tool t requires: nothing"}) == []
    assert surface.broken(promised, {"tool t requires: a, c"}) == promised
    assert surface.broken(promised, {"tool u requires: nothing"}) == promised


def test_everything_public_is_on_record():
    assert sorted(surface.current() - surface.recorded()) == [], "If these are meant to last, run scripts/reference."
