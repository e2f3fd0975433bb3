"""The system's Chromium, driven by Playwright, and the viewer in a thread of this process."""

import os
import shutil
import threading
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright

from satchel_cli.viewer.server import Viewer

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")


@contextmanager
def chromium():
    path = os.environ.get("SATCHEL_TEST_CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    assert path, "Chromium is not on PATH. Install it, or set SATCHEL_TEST_CHROMIUM to its executable."
    with sync_playwright() as playwright:
        arguments = ["--disable-gpu", "--disable-quic", "--disable-sync"]
        with closing(playwright.chromium.launch(executable_path=path, args=arguments)) as browser:
            yield browser


@contextmanager
def viewing(profile, port=0):
    with Viewer(profile.memory, port) as viewer:
        threading.Thread(target=viewer.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield viewer
        finally:
            viewer.shutdown()
