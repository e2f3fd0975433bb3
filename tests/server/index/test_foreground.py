import threading

from satchel_server.embedding import foreground


def test_the_indexer_waits_for_a_search_and_then_goes_on(monkeypatch):
    monkeypatch.setattr(foreground, "_LONGEST_WAIT_SECONDS", 600)
    first_taken, events = threading.Event(), []

    def index():
        for text in foreground.giving_way(["first", "second"]):
            events.append(text)
            first_taken.set()

    indexer = threading.Thread(target=index, daemon=True)
    with foreground.searching():
        indexer.start()
        first_taken.wait()
        indexer.join(0.1)  # Its chance to run ahead.
        events.append("search")
    indexer.join()

    assert events == ["first", "search", "second"]


def test_a_busy_service_goes_on_indexing(monkeypatch):
    monkeypatch.setattr(foreground, "_LONGEST_WAIT_SECONDS", 600)
    with foreground.searching(), foreground.searching():
        assert list(foreground.giving_way(["first", "second"])) == ["first", "second"]
