import pytest
from playwright.sync_api import expect

from support.browser import chromium, viewing

expect.set_options(timeout=30_000)


@pytest.fixture
def remember(service, key, profile):
    """Stores straight into the service, in the profile's own space unless told another."""
    client = service.client(key)
    return lambda text, **fields: client.store(text, **{"space": profile.space, **fields})


@pytest.fixture
def viewer(profile):
    with viewing(profile) as running:
        yield running


# Playwright keeps an event loop running in this thread, so it must not outlive these tests.
@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A test fails if its page throws, breaks the content security policy or opens a prompt."""
    page, faults = browser.new_page(locale="en-GB", timezone_id="Europe/Vienna"), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    yield page
    page.close()
    assert not faults
