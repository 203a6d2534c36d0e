from playwright.sync_api import expect
from sklearn.metrics import average_precision_score

from tests.fixtures.browser import card, press
from tests.service.support import LINEAR, customers, predict


def test_a_dropped_test_file_is_judged_by_segment_beside_another_model(
    server, visit, train, tmp_path
):
    train(name="tested")
    model, rows = train(name="tested", pipeline=LINEAR), customers(900, seed=7)
    rows.write_csv(tmp_path / "test.csv")
    page = visit(f"#/models/{model['id']}/test")

    page.get_by_label("Drop a test file").set_input_files(tmp_path / "test.csv")
    page.get_by_role("checkbox", name="plan").check()
    page.get_by_label("Compare with").select_option("tested:1")
    press(page, "Test")

    chances = predict(server, model["id"], rows.drop("churn").to_dicts())["probabilities"]["yes"]
    figure = average_precision_score(rows["churn"] == "yes", chances)
    expect(card(page, "Metrics")).to_contain_text(f"{figure:.3f}")
    expect(card(page, "Findings")).to_contain_text("tested:2 is better than tested:1")
    expect(card(page, "tested:2 by plan").get_by_role("row")).to_have_count(4)
