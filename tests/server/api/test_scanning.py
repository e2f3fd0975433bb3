"""Finding memories by parts of words."""

from datetime import UTC, datetime, timedelta

from satchel import Memory, internal
from satchel.models import Listing
from satchel.wire import ScanRequest


def test_pages_of_a_scan_reach_every_match_once_and_stay_in_their_spaces(client):
    now = datetime.now(UTC)
    texts = [f"Glazing {n}" if n % 400 == 0 else "x" for n in range(1300)]
    client.store_many(Memory(text=text, said_at=now - timedelta(minutes=n)) for n, text in enumerate(texts))
    client.store("Glazing elsewhere", space="other")
    client.store("Glazing of another type", type="emotion")

    found, cursor = [], None
    for _ in range(10):
        page = internal.scan(
            client, ScanRequest(listing=Listing(types=["fact"], page_size=3, cursor=cursor), parts=["gla"])
        )
        found += [memory.text for memory in page.memories]
        if not (cursor := page.next_cursor):
            break

    assert (found, cursor) == (["Glazing 0", "Glazing 400", "Glazing 800", "Glazing 1200"], None)
