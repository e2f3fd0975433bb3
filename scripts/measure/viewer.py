"""Time the viewer in Chromium, from a key or a click to the drawn result, over a large account.

The service runs without its model, so searches are by keyword.
"""

import argparse
import random
import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

from satchel import Memory, Origin
from satchel.models import MAX_BATCH
from support.browser import chromium, viewing
from support.profile import Profile
from support.service import ServiceProcess, without_model

ROUNDS = 5
WORDS = [f"{a}{b}{c}{d}{e}" for a in "bdfgklmnpr" for b in "aeiou" for c in "klmnrstv" for d in "aeiou" for e in "kmnt"]
TYPES = {"episode": 900, "fact": 80, "knowledge": 18, "preference": 1, "emotion": 1}
DRAWN = """async () => {
    const frame = () => new Promise(requestAnimationFrame);
    do await frame(); while (document.querySelector("[aria-busy=true]:not(.entry)"));
    await frame();
}"""


def fill(client, space, count):
    """A memory every quarter of an hour, of 25 words with the skew of real language."""
    chance, now = random.Random(0), datetime.now(UTC)
    zipf = [*accumulate(1 / rank for rank in range(1, len(WORDS) + 1))]
    for first in range(0, count, MAX_BATCH):
        numbers = range(first, min(count, first + MAX_BATCH))
        types = chance.choices([*TYPES], [*TYPES.values()], k=len(numbers))
        client.store_many(
            Memory(
                text=" ".join(chance.choices(WORDS, cum_weights=zipf, k=25)),
                type=kind,
                origin=origin(number) if kind == "episode" else Origin(),
                space=space,
                pinned=number % 5000 == 0,
                said_at=now - timedelta(minutes=15 * (count - number)),
            )
            for number, kind in zip(numbers, types, strict=True)
        )


def origin(number):
    """Chats of twenty messages."""
    role = "assistant" if number % 2 else "user"
    return Origin(kind="turn", role=role, session=f"chat-{number // 20}", turn=f"turn-{number // 2}")


def one_round(page, link, number):
    def timed(route, action):
        began = time.perf_counter()
        with page.expect_response(f"**/api/{route}") as reply:
            action()
        assert not reply.value.json().get("problem") and reply.value.ok, reply.value.text()
        page.evaluate(DRAWN)
        timing = reply.value.request.timing
        return (time.perf_counter() - began) * 1000, timing["responseStart"] - timing["requestStart"]

    def chip(value):
        return lambda: page.dispatch_event(f".chip[value='{value}']", "click")

    def go(address):
        return lambda: page.evaluate("(address) => location.hash = address", address)

    page.goto("about:blank")
    yield "Open the page", timed("about", lambda: page.goto(link, wait_until="commit"))
    yield "List chats", timed("chats", go("chats"))
    yield "Open an old chat", timed("chat", go(f"chat?id=chat-{number}"))
    yield "List memories", timed("find", go("memories"))
    yield "Next page", timed("find", lambda: page.evaluate("scrollTo(0, document.body.scrollHeight)"))
    page.evaluate("scrollTo(0, 0)")  # Or more pages would load, and be taken for the next answer.
    yield "One rare type", timed("find", chip("emotion"))
    yield "Pinned", timed("find", chip("pinned"))
    timed("find", chip(""))
    day = (datetime.now(UTC) - timedelta(days=365 + number)).date().isoformat()
    yield "A year back", timed("find", lambda: page.fill("[name=to]", day))
    timed("find", lambda: page.fill("[name=to]", ""))
    words = f"{WORDS[number]} {WORDS[100 + number]} {WORDS[2000 + number]}"
    yield "Part of a word", timed("find", lambda: page.fill("[name=query]", WORDS[3000 + number][:4]))
    yield "Search", timed("find", lambda: page.fill("[name=query]", words))
    page.focus(".entry")
    yield "Pin", timed("change", lambda: page.keyboard.press("p"))
    yield "Preview", timed("forget/preview", lambda: page.keyboard.press("f"))
    yield "Forget", timed("forget", lambda: page.dispatch_event("dialog .danger", "click"))
    page.evaluate("location.hash = 'forget'")
    page.get_by_label("Subject").fill(WORDS[3500 + number])
    yield "Preview a subject", timed("forget/preview", lambda: page.keyboard.press("Enter"))
    page.click("nav [data-view=recall]")
    page.get_by_label("Message").fill(words)
    yield "Recall", timed("recall", lambda: page.keyboard.press("Enter"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=100_000)
    count = parser.parse_args().memories
    with tempfile.TemporaryDirectory() as folder, ServiceProcess(folder, env=without_model(folder)) as service:
        key = service.new_key()
        profile = Profile(Path(folder) / "home", service.url, key)
        fill(service.client(key), profile.space, count)
        print(f"Stored {count:,} memories.", flush=True)
        times = {}
        with viewing(profile) as viewer, chromium() as browser:
            page = browser.new_page()
            for number in range(ROUNDS):
                for step, milliseconds in one_round(page, viewer.link(), number):
                    times.setdefault(step, []).append(milliseconds)
        profile.close()
    for step, taken in times.items():
        drawn, answered = map(statistics.median, zip(*taken, strict=True))
        print(f"{step:<20}answered in {answered:4.0f} ms, drawn in {drawn:4.0f} ms")


if __name__ == "__main__":
    main()
