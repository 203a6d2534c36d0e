"""Two weeks of events through two servers, with labels a week late, against the backtest."""

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score

from benchmarks.harness import print_row
from benchmarks.streams.cards import LABEL_DELAY, LAUNCH, PREDICT, as_rows, start_stream
from tests.fixtures.server import checked, running_server

REQUEST_SIZES = (1, 1, 1, 3, 20, 100, 400)


def run(cards, store, given):
    rng, later, scores, n_requests = np.random.default_rng(0), cards.later, [], 0
    is_known = pl.col("time") <= LAUNCH - LABEL_DELAY
    awaited = cards.log.filter(~is_known)
    with running_server(**store) as first, running_server(**store) as second:
        cards.install(first)
        start_stream(second, "cards", cards.past.with_columns(pl.when(is_known).then("target")))

        def post(path, rows):
            return checked(
                (first, second)[rng.integers(2)].http.post(path, json={"rows": as_rows(rows)})
            )

        while len(events := later.slice(len(scores), rng.choice(REQUEST_SIZES))):
            if n_due := awaited["time"].search_sorted(events["time"][-1] - LABEL_DELAY, "right"):
                post("/v1/streams/cards/events", awaited[:n_due].select("ref", "target"))
                awaited = awaited[n_due:]
            scores += post(f"{PREDICT}?stream=cards", events.drop("target"))["probabilities"]["1"]
            n_requests += 1
        live = checked(first.http.get("/v1/models/fraud/performance?stream=cards"))
    backtest = cards.model().predict_proba(later.drop("ref"))[:, 1]
    difference = np.abs(backtest - scores).max()
    is_due = (later["time"] <= later["time"].max() - LABEL_DELAY).to_numpy()
    expected = average_precision_score(later["target"].to_numpy()[is_due], backtest[is_due])
    print_row(
        "Events", "Requests", "Largest difference", "Live average precision", "scikit-learn's"
    )
    found = live["metrics"]["average_precision"]["value"]
    print_row(
        f"{len(later):,}", f"{n_requests:,}", f"{difference:.1e}", f"{found:.6f}", f"{expected:.6f}"
    )
    assert difference <= 1e-6
    assert live["n_rows"] == is_due.sum()
