"""The machine's own Chromium, driven by Playwright."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager

from playwright.sync_api import Browser, Page, ViewportSize, sync_playwright

from catalog.errors import Unavailable

VIEWPORT: ViewportSize = {"width": 1440, "height": 900}

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = ("--disable-gpu", "--disable-quic", "--autoplay-policy=no-user-gesture-required")


def find_chromium() -> str | None:
    return os.environ.get("SHOTBASE_CHROMIUM") or next(
        filter(None, map(shutil.which, _NAMES)), None
    )


@contextmanager
def chromium() -> Iterator[Browser]:
    if not (program := find_chromium()):
        raise Unavailable("this needs Chromium on the PATH, or its path in SHOTBASE_CHROMIUM")
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program, args=_FLAGS)) as browser,
    ):
        yield browser


def sign_in(page: Page, user: str, password: str) -> None:
    page.get_by_label("Name").fill(user)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
