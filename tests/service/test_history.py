import subprocess

import polars as pl

from tests.fixtures.server import PATH, environment
from tests.service.support import assert_problem
from tests.service.test_documents import blocks


def test_the_tutorial_goes_from_a_raw_log_to_alerts(server, tmp_path):
    done = subprocess.run(
        ["sh", "-ec", blocks("tutorials/log-to-alerts.md", "sh", server.url)],
        env=environment(url=server.url) | {"PATH": PATH},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert "This table is a log" in " ".join(done.stdout.split())
    later = pl.read_csv(tmp_path / "later.csv")
    alerts = pl.read_csv(tmp_path / "alerts.csv", try_parse_dates=False)
    assert "this " in (tmp_path / "alerts.csv").read_text()
    alerted = alerts.join(later, ["paid_at", "card"])
    assert (alerted["fraud"] == "yes").mean() > 5 * (later["fraud"] == "yes").mean()

    def predict(rows):
        return server.http.post("/v1/models/cards/predict", json={"rows": rows})

    first = later.drop("fraud").row(0, named=True)
    scores = predict(later.to_dicts()).json()["probabilities"]["yes"]
    assert sorted(scores)[-1] == alerts["probability_yes"].max()
    assert predict([first]).json()["probabilities"]["yes"] == scores[:1]
    stale = predict(later[1_000:1_001].to_dicts()).json()
    assert "history_stale" in [warning["code"] for warning in stale["warning_details"]]
    assert_problem(predict([first | {"paid_at": None}]), 422, "no time", "paid_at")
    assert_problem(predict([first | {"paid_at": "2030-01-01"}]), 422, "too stale")
