"""The machine's own Chromium, driven by Playwright, for benchmarks and tests."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find_chromium():
    return next(filter(None, map(shutil.which, NAMES)), None)


@contextmanager
def running_browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def card(page, title):
    """The card with this title, once it is shown. An error on the page ends the wait."""
    found, problem = page.get_by_role("region", name=title, exact=True), page.get_by_role("alert")
    found.or_(problem).first.wait_for()
    if problem.count():
        raise RuntimeError(problem.first.inner_text())
    return found


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value
