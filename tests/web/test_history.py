from playwright.sync_api import expect

from tests.fixtures.browser import card, follow, press


def test_a_logs_profile_leads_to_a_model_with_history(server, visit):
    page = visit()
    page.get_by_role("button", name="A log of payments").click()
    press(page, "Profile the table")
    expect(card(page, "What history would gain")).to_contain_text("With labels too")
    follow(page, "Train with history")
    expect(page.get_by_role("checkbox", name="terminal", exact=True)).to_be_checked()
    page.get_by_role("checkbox", name="card", exact=True).uncheck()
    page.get_by_label("Label delay").fill("2")
    page.get_by_label("Choose the pipeline myself").check()
    page.get_by_label("Learner").select_option("linear")
    press(page, "Train")
    card(page, "Threshold")

    model_id = page.url.split("/models/")[1].split("/")[0].split("?")[0]
    history = server.http.get(f"/v1/models/{model_id}").json()["history"]
    assert (history["entities"], history["label_delay"]) == (["terminal"], 2)
