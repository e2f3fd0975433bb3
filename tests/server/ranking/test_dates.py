from datetime import UTC, datetime

import pytest

from satchel_server.ranking.dates import periods

NOW = datetime(2025, 1, 15, 9, 30, tzinfo=UTC)  # A Wednesday.


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("yesterday", "2025-01-14", "2025-01-15"),
        ("three days ago", "2025-01-12", "2025-01-13"),
        ("last week", "2025-01-06", "2025-01-13"),
        ("in the past week", "2025-01-08", "2025-01-16"),
        ("last weekend", "2025-01-11", "2025-01-13"),
        ("last wednesday", "2025-01-08", "2025-01-09"),
        ("last month", "2024-12-01", "2025-01-01"),
        ("last year", "2024-01-01", "2025-01-01"),
        ("in march", "2024-03-01", "2024-04-01"),
        ("in january", "2025-01-01", "2025-02-01"),
        ("last january", "2024-01-01", "2024-02-01"),
        ("on 8 may 2023", "2023-05-08", "2023-05-09"),
        ("on may 8th, 2023", "2023-05-08", "2023-05-09"),
        ("the last week of august 2023", "2023-08-01", "2023-09-01"),
        ("on 2024-02-29", "2024-02-29", "2024-03-01"),
        ("during 2022", "2022-01-01", "2023-01-01"),
    ],
)
def test_a_phrase_names_its_period(text, start, end):
    (period,) = periods(text, NOW)

    assert (str(period.start.date()), str(period.end.date())) == (start, end)


@pytest.mark.parametrize("text", ["may i ask", "they march on", "30 february 2024", "9999-12-31", "port 2022"])
def test_what_only_looks_like_a_date_names_none(text):
    assert periods(text, NOW) == []
