"""One path through the page in a second browser."""

import pytest

from tests.service.support import LINEAR, customers
from tests.web.conftest import PATIENCE_S
from tests.web.firefox import find_firefox, running_firefox, wait_for

COUNTS = "[...document.querySelectorAll('[data-count] strong')].map((each) => each.textContent)"
LINE_COLOUR = "getComputedStyle(document.querySelector('.line.common')).stroke"


@pytest.mark.skipif(not find_firefox(), reason="Firefox is not on the PATH")
def test_firefox_uploads_moves_the_threshold_and_opens_the_report(server, train, tmp_path):
    model = train(name="in-firefox", pipeline=LINEAR)
    customers(80).write_csv(tmp_path / "few.csv")

    with running_firefox(tmp_path, PATIENCE_S) as tab:
        tab.open(server.url)
        tab.choose_file(tmp_path / "few.csv")
        tab.find("header", "80 rows")

        tab.open(f"{server.url}/#/models/{model['id']}")
        tab.find(".marker")
        at_first = tab.value(COUNTS)
        tab.click("#threshold")
        moved = tab.value(COUNTS)
        tab.click("button", "Save threshold")
        tab.find("section", "a fixed threshold")
        assert tab.value(LINE_COLOUR) == "rgb(36, 86, 201)"

        tab.click("button", "Download report")
        report = tmp_path / "in-firefox-1.html"
        wait_for(lambda: report.exists() and "</html>" in report.read_text(), PATIENCE_S)
        tab.open(report.as_uri())
        cells = "document.querySelectorAll('[aria-label=Decision] div:nth-of-type(2) td + td')"

        assert tab.value(f"[...{cells}].map((cell) => cell.textContent)") == moved != at_first
        assert tab.value(LINE_COLOUR) == "rgb(36, 86, 201)"
