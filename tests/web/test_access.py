"""The page works with a key, by keyboard, on a narrow screen and in the dark."""

import re

import pytest
from playwright.sync_api import expect

from tests.fixtures.browser import card, downloaded, follow, press
from tests.service.support import customers, upload

LUMINANCES = """(selector) => {
  const style = getComputedStyle(document.querySelector(selector));
  const linear = (v) => (v /= 255) <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4;
  return [style.color, getComputedStyle(document.body).backgroundColor].map((colour) => {
    const [r, g, b] = colour.match(/\\d+/g).map(linear);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  });
}"""
OFF_SCREEN = """(main) => [...main.querySelectorAll("td, a, button")]
  .filter((part) => part.getBoundingClientRect().right > innerWidth).map((part) => part.textContent)
"""


@pytest.fixture(scope="module")
def model(train):
    return train(name="a_name_that_is_far_too_long_to_fit_on_one_line_of_a_phone")


def test_deep_link_asks_for_a_key_and_then_opens(locked, visit):
    server, key = locked
    page = visit(f"#/datasets/{upload(server, customers(20))}", url=server.url)

    page.get_by_label("API key").fill(key + "x")
    press(page, "Continue")
    expect(page.get_by_role("alert")).to_contain_text("unknown")
    page.get_by_label("API key").fill(key)
    press(page, "Continue")
    assert len(downloaded(page, "Download CSV").path().read_text().splitlines()) == 21

    page.reload()
    card(page, "Columns")
    follow(page, "analyst · default")
    page.get_by_label("API key").fill("mistyped")
    press(page, "Continue")
    expect(page.get_by_role("alert")).to_be_visible()
    page.reload()
    press(page, "Forget my key")
    expect(page.get_by_role("link", name="analyst")).to_be_hidden()
    page.reload()
    expect(page.get_by_label("API key")).to_be_visible()


def tab_to(page, control):
    control.wait_for()
    for _ in range(60):
        page.keyboard.press("Tab")
        if control.evaluate("(control) => control === document.activeElement"):
            return
    raise AssertionError(f"The keyboard does not reach {control}.")


def test_keyboard_alone_opens_the_file_chooser_and_saves_a_threshold(server, visit, model):
    page = visit()
    with page.expect_file_chooser():
        tab_to(page, page.get_by_label("Drop a file here"))
        page.keyboard.press("Space")

    tab_to(page, page.get_by_role("link", name=model["name"]))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name=model["name"])).to_be_focused()
    tab_to(page, page.get_by_role("slider"))
    for key in ("ArrowLeft", "Tab", "Enter"):
        page.keyboard.press(key)

    expect(card(page, "Threshold")).to_contain_text("a fixed threshold")
    saved = server.http.get(f"/v1/models/{model['id']}/decision").json()
    assert saved["threshold"] < model["decision"]["threshold"]


def test_nothing_overflows_a_phone_and_every_control_has_a_name(server, visit, model, dataset_id):
    profile = server.run("profiles", dataset_id=dataset_id, target="spend")
    page = visit(viewport={"width": 340, "height": 700})
    shown = {
        "": "Datasets",
        f"#/datasets/{dataset_id}?target=churn": "Columns",
        f"#/datasets/{dataset_id}/train?target=churn": "Train a model",
        f"#/datasets/{dataset_id}/compare?target=churn": "Compare pipelines",
        f"#/profiles/{profile['id']}": "Which values are rare",
        f"#/models/{model['id']}": "Threshold",
        f"#/models/{model['id']}/evaluation": "Metrics",
        f"#/models/{model['id']}/explanation": "Rules",
        f"#/models/{model['id']}/use": "Answer",
        f"#/models/{model['id']}/monitoring": "Check for drift",
        f"#/models/{model['id']}/versions": "Aliases",
    }
    for address, title in shown.items():
        page.goto(f"{server.url}/{address}")
        card(page, title)
        main = page.locator("main")

        assert page.evaluate("document.documentElement.scrollWidth") == 340, title
        assert main.evaluate(OFF_SCREEN) == [], title
        assert not re.search(r"NaN|undefined|\[object", main.inner_html()), title
        nameless = r"- (button|link|combobox|textbox|spinbutton|checkbox|slider|img)(:|$| \[)"
        assert not re.search(nameless, main.aria_snapshot(), re.MULTILINE), title


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_is_legible_in_either_scheme(visit, scheme):
    page = visit(color_scheme=scheme)
    card(page, "Datasets")

    for selector in ("h1", ".muted", "summary"):
        text, background = page.evaluate(LUMINANCES, selector)
        assert (text > background) == (scheme == "dark")
        assert (max(text, background) + 0.05) / (min(text, background) + 0.05) >= 4.5


def test_second_load_fetches_no_file_and_no_other_release_is_served(server, visit):
    page = visit()
    card(page, "Datasets")
    page.reload()
    card(page, "Datasets")

    loads = page.evaluate("performance.getEntriesByType('resource').map((load) => load.toJSON())")
    sizes = {load["name"]: load["transferSize"] for load in loads if load["name"].endswith(".js")}
    assert set(sizes.values()) == {0}
    stale = re.sub(r"static/\w+", "static/0123", next(iter(sizes)))
    assert server.http.get(stale).status_code == 404


def test_browser_refuses_to_turn_text_into_markup(visit):
    page = visit()

    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>bold</b>'")
