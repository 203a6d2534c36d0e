"""One path through the page in a second browser. Playwright cannot drive Debian's Firefox."""

import shutil

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

from tests.fixtures.server import free_port
from tests.service.support import LINEAR, customers
from tests.web.conftest import PATIENCE_S


@pytest.fixture
def firefox(tmp_path):
    """It saves downloads in `tmp_path`, and looks up no host."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not on the PATH")
    browser = Marionette(
        bin=program,
        port=free_port(),
        headless=True,
        workspace=str(tmp_path),
        gecko_log=str(tmp_path / "firefox.log"),
        startup_timeout=PATIENCE_S,
        prefs={
            "browser.download.folderList": 2,
            "browser.download.dir": str(tmp_path),
            "network.dns.disabled": True,
        },
    )
    try:
        browser.start_session()
        browser.timeout.implicit = PATIENCE_S
        yield browser
    finally:
        browser.cleanup()


def test_firefox_uploads_moves_the_threshold_and_opens_the_report(server, train, firefox, tmp_path):
    model, report = train(name="in-firefox", pipeline=LINEAR), tmp_path / "in-firefox-1.html"
    customers(80).write_csv(tmp_path / "few.csv")

    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def saying(tag, text):
        return firefox.find_element(By.XPATH, f"//{tag}[contains(., '{text}')]")

    def texts(selector):
        return [each.text for each in firefox.find_elements(By.CSS_SELECTOR, selector)]

    firefox.navigate(server.url)
    find("input[type=file]").send_keys(str(tmp_path / "few.csv"))
    saying("header", "80 rows")

    firefox.navigate(f"{server.url}/#/models/{model['id']}")
    at_first = texts("[data-count] strong")
    find("#threshold").click()
    moved = texts("[data-count] strong")
    saying("button", "Save threshold").click()
    saying("section", "a fixed threshold")
    assert find(".line.common").value_of_css_property("stroke") == "rgb(36, 86, 201)"

    saying("button", "Download report").click()
    Wait(firefox, PATIENCE_S).until(lambda _: report.exists() and "</html>" in report.read_text())
    firefox.navigate(report.as_uri())

    assert texts("[aria-label=Decision] div:nth-of-type(2) td + td") == moved != at_first
    assert find(".line.common").value_of_css_property("stroke") == "rgb(36, 86, 201)"
