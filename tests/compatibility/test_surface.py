"""A program written against a release keeps working."""

from support import surface


def test_nothing_public_has_gone_or_demands_more():
    assert sorted(surface.recorded() - surface.current()) == []


def test_everything_public_is_on_record():
    assert sorted(surface.current() - surface.recorded()) == [], "If these are meant to last, run scripts/reference."
