from playwright.sync_api import expect

from tests.fixtures.browser import card, follow, press
from tests.labelling.test_rounds import payments
from tests.service.support import upload


def test_a_table_with_no_target_is_examined_labelled_and_saved(server, visit):
    frame, _ = payments(300)
    page = visit(f"#/datasets/{upload(server, frame)}/outliers")
    press(page, "Find outliers")
    expect(card(page, "Most unusual rows").locator("tbody tr").first).to_contain_text("P000")

    follow(page, "Label")
    press(page, "Choose rows to label")
    answers = {}
    for field in card(page, "Rows to label").locator("input").all()[:4]:
        row = int(field.get_attribute("aria-label").split()[-1])
        answers[row] = "odd" if answers else "fine"
        field.fill(answers[row])
        field.press("Enter")
    press(page, "Next rows")
    expect(card(page, "Rows to label")).to_contain_text("1 fine, 3 odd")
    follow(page, "Outliers")
    card(page, "Find outliers")
    follow(page, "Label")
    press(page, "Save as a dataset")
    follow(page, "Train on it")
    card(page, "Train a model")

    saved = page.url.split("/datasets/")[1].split("/")[0]
    rows = server.http.get(f"/v1/datasets/{saved}/rows", params={"format": "json"}).json()
    assert {at: row["label"] for at, row in enumerate(rows, 1) if row["label"]} == answers
