"""What the page does while an answer is on its way, and when it comes late."""

import pytest
from playwright.sync_api import expect

from satchel import Memory
from support import faults
from support.viewer import KILN, TRAIN, days_ago, on

pytestmark = on("sqlite")


class Held:
    """Keeps the page's requests to one route from the viewer until they are released."""

    def __init__(self, page, route):
        self.requests = []
        self._page, self._url = page, f"**/api/{route}"
        self._is_holding = True
        page.route(self._url, self._hold)

    def wait(self):
        while not self.requests:
            self._page.wait_for_timeout(20)

    def release(self):
        """Returns once the page has had the first answer."""
        self.wait()
        self._is_holding = False
        with self._page.expect_event("requestfinished", lambda request: request == self.requests[0].request):
            for held in self.requests:
                held.continue_()
        self._page.evaluate("new Promise(requestAnimationFrame)")

    def _hold(self, route):
        if self._is_holding:
            self.requests.append(route)
        else:
            route.continue_()


@pytest.fixture
def hold(page):
    yield lambda route: Held(page, route)
    page.unroute_all(behavior="ignoreErrors")


def pulse(page):
    page.evaluate("dispatchEvent(new CustomEvent('pulse', { detail: { pending: 0 } }))")


def test_review_shows_an_answer_that_takes_longer_than_a_pulse(you, page, store, hold):
    store.hold(KILN)
    review = hold("review")
    you.open("review")
    review.wait()

    pulse(page)
    review.requests[0].continue_()

    expect(you.texts).to_have_text([KILN])


def test_about_you_shows_an_answer_that_takes_longer_than_a_pulse(you, page, store, hold):
    store.turn("I am allergic to walnuts.")
    store.settle()
    about = hold("about")
    you.open("about")
    about.wait()
    about.requests.pop().fulfill(json={"kinds": {}, "is_reading": True})
    you.see("still reading")
    pulse(page)
    about.wait()

    pulse(page)
    about.requests[0].continue_()

    expect(you.texts).to_have_text(["I am allergic to walnuts."])


def test_a_preview_of_other_days_than_those_chosen_is_not_offered(you, page, store, hold):
    store.save(KILN, said_at=days_ago(30))
    preview = hold("forget/preview")
    you.open("forget?what=period&from=2001-01-01")
    preview.wait()

    page.get_by_label("From").fill(days_ago(2).date().isoformat())
    preview.release()

    expect(page.locator("main [aria-busy=true]")).to_have_count(0)
    expect(page.locator(".choice")).to_have_count(0)


def test_an_erasure_that_fails_after_its_dialog_was_closed_is_reported(you, store, network, hold):
    store.save(KILN)
    you.open("memories")
    you.click("Forget", you.entry(KILN))
    erasure = hold("forget")
    you.click("Forget 1 memory")
    you.press("Escape")
    network.mode = faults.DOWN

    erasure.release()

    expect(you.toast).to_contain_text("Not forgotten.")


def test_an_erasure_that_ends_after_the_form_was_left_is_reported(you, page, store, hold):
    store.save(KILN)
    you.open("forget")
    page.get_by_label("Subject").fill("kiln")
    you.press("Enter")
    erasure = hold("forget")
    you.click("Forget 1 memory")
    you.click("A chat")

    erasure.release()

    expect(you.toast).to_contain_text("Forgot 1 memory.")


def test_the_editor_takes_no_typing_that_a_save_under_way_would_lose(you, store, profile, hold):
    memory = store.save(KILN)
    you.open("memories")
    you.click("Edit")
    you.editor.fill(TRAIN)
    change = hold("change")

    you.press("Control+Enter", "Control+Enter", "x")

    expect(you.editor).to_have_value(TRAIN)
    profile.ok("forget", "--id", memory.id)
    change.release()
    expect(you.toast).to_contain_text("no longer there")
    expect(you.editor).to_be_editable()


def test_older_pages_of_the_last_list_cannot_take_the_place_of_a_new_search(you, page, store, profile, hold):
    store.client.store_many(Memory(text=f"Glaze {n}", space=profile.space) for n in range(51))
    you.open("memories")
    older = page.get_by_role("button", name="Show older")
    expect(older).to_have_count(1)
    search = hold("find")

    you.search("kiln")
    search.wait()

    expect(older).to_have_count(0)
