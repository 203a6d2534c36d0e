from playwright.sync_api import expect

from tests.service.streams import Log, ok, payments
from tests.service.support import LINEAR, upload


def test_stream_shows_its_live_figures_takes_labels_and_forgets_an_entity(server, visit, tmp_path):
    dataset_id, later = upload(server, payments()), payments(240, 600)
    on = {
        "dataset_id": dataset_id,
        "target": "fraud",
        "ignore": ["ref", "card"],
        "pipeline": LINEAR,
    }
    server.run("models", **on, name="till")
    log = Log(server, dataset_id, name="tills", label_delay=1)
    ok(log.score("till", later.drop("fraud")))
    later.select("ref", "fraud").write_csv(labels := tmp_path / "labels.csv")
    page = visit()

    page.get_by_role("link", name="tills").click()
    expect(page.get_by_role("region", name="Live results")).to_contain_text(
        "216 events due, 0 labelled"
    )
    page.locator("input[type=file]").set_input_files(labels)

    expect(
        page.get_by_role("region", name="Live results over time").locator(".dot").first
    ).to_be_visible()
    live = ok(server.http.get("/v1/models/till/performance?stream=tills"))["metrics"]
    expect(page.get_by_role("row", name="Average precision")).to_contain_text(
        f"{live['average_precision']['value']:.3f}"
    )
    expect(page.get_by_role("region", name="Volume").locator(".bar")).to_have_count(2 * 35)
    expect(page.get_by_role("region", name="Drift")).to_contain_text("Nothing has drifted")

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Column").select_option("card")
    page.get_by_label("Value", exact=True).fill("card-4")
    page.get_by_role("button", name="Delete its events").click()

    n_events = sum((frame["card"] == "card-4").sum() for frame in (payments(), later))
    expect(page.get_by_role("status")).to_contain_text(f"Deleted {n_events} events")
