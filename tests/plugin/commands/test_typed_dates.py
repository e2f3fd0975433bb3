"""I can type a date as I would say it, and one that could mean two days is refused."""

from argparse import ArgumentTypeError
from datetime import UTC, datetime

import pytest

from satchel_hermes.commands import dates


@pytest.mark.parametrize(
    ("typed", "first", "following"),
    [
        ("Yesterday", "2026-01-06", "2026-01-07"),
        ("3 days ago", "2026-01-04", "2026-01-05"),
        ("7d", "2025-12-31", "2026-01-01"),
        ("2 weeks ago", "2025-12-24", "2025-12-25"),
        ("wednesday", "2026-01-07", "2026-01-08"),
        ("Thursday", "2026-01-01", "2026-01-02"),
        ("this week", "2026-01-05", "2026-01-12"),
        ("last  week", "2025-12-29", "2026-01-05"),
        ("last month", "2025-12-01", "2026-01-01"),
        ("last year", "2025-01-01", "2026-01-01"),
        ("january", "2026-01-01", "2026-02-01"),
        ("March", "2025-03-01", "2025-04-01"),
        ("Feb 2024", "2024-02-01", "2024-03-01"),
        ("7 Jan", "2026-01-07", "2026-01-08"),
        ("Jan 8", "2025-01-08", "2025-01-09"),
        ("Sept 2, 2024", "2024-09-02", "2024-09-03"),
        ("2024/3/2", "2024-03-02", "2024-03-03"),
    ],
)
def test_a_date_stands_for_its_whole_period(time_machine, typed, first, following):
    time_machine.move_to(datetime(2026, 1, 7, 12, tzinfo=UTC))  # A Wednesday.

    assert dates.start_of(typed, UTC).isoformat() == f"{first}T00:00:00+00:00"
    assert dates.end_of(typed, UTC).isoformat() == f"{following}T00:00:00+00:00"


@pytest.mark.parametrize("typed", ["", "soon", "03/02/2026", "30 feb", "0 may", "2 may 3", "ma", "7", "3m", "99999w"])
def test_what_names_no_one_period_is_refused(typed):
    with pytest.raises(ArgumentTypeError, match="give a date such as"):
        dates.when(typed)
