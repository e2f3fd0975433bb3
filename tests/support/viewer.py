"""A person at the viewer's page, and the service behind it."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from satchel import Capability, Origin
from satchel.models import Turn
from satchel_hermes.memory import Deadline
from support.service import wait_until_indexed

KILN = "My studio's kiln fires on Thursdays"
TRAIN = "I booked the night train to Vienna"


def on(*services):
    """Run a browser test only on these services."""
    return pytest.mark.parametrize("kept_in", services)


on_satchel = on("sqlite", "postgres")


def days_ago(days):
    return datetime.now(UTC).replace(hour=10) - timedelta(days=days)


class Store:
    """Writes straight to a profile's service, as another machine would."""

    def __init__(self, profile):
        self._profile = profile

    @property
    def client(self):
        return self._profile.memory.connection.client(Deadline(60))

    def save(self, text, **fields):
        fields = {"space": self._profile.space, "origin": Origin(kind="cli"), **fields}
        return self.client.store(text, **fields)

    def turn(self, user, assistant="Noted.", session="a-chat", **fields):
        turn = Turn(user=user, assistant=assistant, session=session, space=self._profile.space, **fields)
        self.client.store_many(turn.memories())

    def hold(self, text, author="model", **fields):
        writer = self._profile.memory.writer
        writer.store([writer.compose(text, space=self._profile.space, **fields)], author)

    def settle(self):
        """Wait until everything is delivered, indexed and marked."""
        self._profile.ok("sync")
        if self._profile.memory.config().can(Capability.BATCH):
            wait_until_indexed(self.client)


class Person:
    def __init__(self, page, viewer):
        self.page = page
        self._viewer = viewer
        self.texts = page.locator("main .entry > .text")
        self.toast = page.locator("#toast")
        self.dialog = page.get_by_role("dialog")
        self.editor = page.get_by_label("Text", exact=True)

    def open(self, address=""):
        """Follow the link that the command prints. With an address, go straight there, as in a tab that was open."""
        origin = f"http://{self._viewer.hosts[0]}/"
        if address and self.page.url == f"{origin}theme.css":
            self.page.evaluate("(token) => sessionStorage.setItem('token', token)", self._viewer.token)
            self.page.goto(f"{origin}#{address}")
            self.page.wait_for_selector("h1")
            return
        self.page.goto(self._viewer.link())
        expect(self.page.locator("h1")).to_have_text("About you")
        if address:
            self.go(address)

    def go(self, address):
        script = """(address) => new Promise((resolve) => {
            addEventListener("hashchange", () => resolve(), { once: true });
            location.hash = address;
        })"""
        self.page.evaluate(script, address)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def click(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).first.click()

    def entry(self, text):
        return self.page.locator(".entry", has_text=text).first

    def search(self, words):
        self.page.get_by_role("searchbox").fill(words)

    def recall(self, message):
        """Try a message in Recall, and wait for the answer."""
        self.page.get_by_label("Message").fill(message)
        with self.page.expect_response("**/api/recall"):
            self.press("Enter")
        expect(self.page.locator("[aria-busy=true]")).to_have_count(0)

    def see(self, text):
        expect(self.page.locator("main")).to_contain_text(text)
