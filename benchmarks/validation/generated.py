"""Whether intervals and guarantees hold later, on generated logs with bursts and subjects.

python -m benchmarks.validation.generated [N_LOGS [FIRST_SEED]]
"""

import sys

import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.metrics import average_precision_score

from benchmarks.harness import print_row
from counterpoise import train

RECALL = 0.7
SETTINGS = {
    "pipeline": {"learner": {"name": "linear"}},
    "decision": {"rule": "min_recall", "value": RECALL},
}


def log(seed, n_rows=8_000):
    """A year of events. Some weeks are far worse than others, and so are some customers.

    Customers arrive all year and stay for a few months. How strong each effect is, and how long
    a burst lasts, differ from log to log.
    """
    rng = np.random.default_rng(seed)
    days = np.sort(rng.uniform(0, 365, n_rows))
    n_customers, burst_days = rng.choice([150, 600]), rng.choice([1, 4, 14])
    customers = ((days + rng.uniform(0, 120, n_rows)) * n_customers / 485).astype(int)
    spells, x = (days // burst_days).astype(int), rng.normal(size=(3, n_rows))
    bursts = rng.uniform(0.5, 2.5) * (rng.random(366) < 0.15)
    risks = rng.normal(0, rng.uniform(0.3, 1.2), n_customers)
    slopes = 1 + rng.normal(0, 0.3, 366)
    scores = -4 + slopes[spells] * x[0] + 0.6 * x[1] + bursts[spells] + risks[customers]
    return pl.DataFrame(
        {
            "time": np.datetime64("2024-01-01", "us") + (days * 86_400e6).astype("timedelta64[us]"),
            "customer_id": rng.permutation(n_customers)[customers],
            **{f"x{at}": values for at, values in enumerate(x)},
            "target": (rng.random(n_rows) < expit(scores)).astype(int),
        }
    )


def outcome(seed, **settings):
    frame = log(seed)
    training, later = frame[: len(frame) * 3 // 4], frame[len(frame) * 3 // 4 :]
    trained = train(training, "target", **SETTINGS, **settings)
    y, found = later["target"].to_numpy(), trained.model.predict_proba(later)[:, 1]
    reported, got = trained.report.metrics["average_precision"], average_precision_score(y, found)
    return (
        reported.low <= got <= reported.high,
        trained.model.predict(later)[y == 1].mean() >= RECALL,
        reported.value / got,
        found.mean() / y.mean(),
        reported.high - reported.low,
    )


def main(n_logs=100, first_seed=1_000):
    seeds = range(int(first_seed), int(first_seed) + int(n_logs))
    print_row("Folds", "Covered", "Recall met", "Reported / later", "Probability / share", "Width")
    for validation in ("auto", "shuffled"):
        found = np.array([outcome(seed, validation=validation) for seed in seeds])
        shares = (f"{share:.0%}" for share in found[:, :2].mean(axis=0))
        print_row(validation, *shares, *np.median(found[:, 2:], axis=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
