"""Time evaluations beside Fairlearn's MetricFrame.

uv run python -m benchmarks.evaluation
"""

import numpy as np
import polars as pl
from fairlearn import metrics as fairlearn
from sklearn import metrics as sklearn

from benchmarks.harness import print_row, timed
from counterpoise import evaluate_models, train
from tests.fixtures.tables import rare_table

BY = ["region", "age", "day"]
N_RESAMPLES = 100


def table(n_rows):
    X, y = rare_table(n_rows + 20_000, 20, rare_share=0.03)
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(X).with_columns(
        target=y,
        region=rng.choice(list("abcdefgh"), len(y)),
        age=rng.integers(18, 90, len(y)),
        day=np.datetime64("2025-01-01") + rng.integers(365, size=len(y)),
    )
    return frame[:20_000], frame[20_000:]


def metric_frame(model, rows):
    """Four rates by region, with bootstrap intervals."""
    rates = (fairlearn.selection_rate, fairlearn.false_positive_rate, fairlearn.false_negative_rate)
    return fairlearn.MetricFrame(
        metrics={metric.__name__: metric for metric in (*rates, sklearn.precision_score)},
        y_true=rows["target"].to_numpy(),
        y_pred=model.predict(rows),
        sensitive_features=rows["region"].to_numpy(),
        n_boot=N_RESAMPLES,
        ci_quantiles=[0.025, 0.975],
        random_state=0,
    )


def main():
    training, rows = table(1_000_000)
    models = {
        name: train(training, "target", ignore=BY, pipeline={"learner": {"name": name}}).model
        for name in ("linear", "gradient_boosting")
    }
    model, some = models["gradient_boosting"], rows[:20_000]
    ours, found = timed(lambda: evaluate_models(model, some, by="region"))
    theirs, frame = timed(lambda: metric_frame(model, some))
    own = [segment.metrics["false_negative_rate"] for segment in found.models[0].segments]
    low, high = (bound["false_negative_rate"].to_numpy() for bound in frame.by_group_ci)
    np.testing.assert_allclose([at.value for at in own], frame.by_group["false_negative_rate"])
    widths = float(np.mean([at.high - at.low for at in own]) / np.mean(high - low))
    print_row(
        "Rows", "Counterpoise, s", "Fairlearn, s", "Speed-up", "Our intervals' width over theirs"
    )
    print_row(f"{len(some):,}", ours, theirs, theirs / ours, widths)
    print_row("Rows, two models, three columns", "s")
    for part in (rows[:100_000], rows):
        print_row(
            f"{len(part):,}", timed(lambda part=part: evaluate_models(models, part, by=BY))[0]
        )


if __name__ == "__main__":
    main()
