import pytest
from playwright.sync_api import expect

from tests.service.support import LINEAR


def test_costs_from_a_column_are_saved_priced_and_shown_for_a_row(server, visit, train):
    model = train(pipeline=LINEAR, ignore=["spend"], name="by-amount")
    page = visit(f"#/models/{model['id']}")

    page.get_by_label("Rule", exact=True).select_option(
        label="The least cost, by each row's amount"
    )
    page.get_by_label("Cost of a false alarm").fill("2")
    page.get_by_label("Column at stake").fill("calls")
    page.get_by_label("Share of it that a miss loses").fill("3")
    page.get_by_role("button", name="Save rule").click()

    expect(page.get_by_text("a miss 3 × calls").first).to_be_visible()  # noqa: RUF001
    expect(page.get_by_label("Column at stake")).to_have_value("calls")
    saved = server.http.get(f"/v1/models/{model['id']}").json()["metrics"]["money_saved"]["value"]
    shown = page.locator("dt:text-is('Money saved') + dd").first.text_content()
    assert float(shown.replace(",", "")) == pytest.approx(saved, rel=0.006)

    page.get_by_role("link", name="Use it").click()
    expect(page.get_by_text("Expected cost", exact=True)).to_be_visible()
