"""Train with only the target named, and set each report beside what later rows gave.

python -m benchmarks.validation LOGS_FOLDER R_FOLDER [METHOD [TABLE ...]]

METHOD is `lightgbm`, or a label for the installed Counterpoise. Results are kept by label, so
that another release can be run from its own environment. Without a METHOD they are printed.
"""

import json
import sys
from pathlib import Path

import numpy as np
import polars as pl
import polars.selectors as cs
from sklearn.metrics import average_precision_score

from benchmarks.harness import print_row, timed, warm_up_training
from benchmarks.validation.tables import DEVELOPMENT, HELD_OUT, LOGS, NAMES, split
from counterpoise import train

RESULTS = Path(__file__).parents[1] / "results" / "validation"
BUDGET_S = 15
CURRENT = "current"


def counterpoise(training, later):
    seconds, trained = timed(lambda: train(training, "target", time_budget_s=BUDGET_S))
    estimate, validation = trained.report.metrics["average_precision"], trained.report.validation
    return trained.model.predict_proba(later)[:, 1], {
        "reported": estimate.value,
        "low": estimate.low,
        "high": estimate.high,
        "scheme": validation.scheme,
        "flagged": int(trained.model.predict(later).sum()),
        "seconds": seconds,
    }


def lightgbm(training, later):
    """With its defaults, and without dates, years and row counters."""
    from lightgbm import LGBMClassifier

    both = pl.concat([training, later]).drop(
        "target", cs.temporal(), cs.matches("(?i)^(year|record_id)$")
    )
    X = both.with_columns(cs.string().cast(pl.Categorical)).to_pandas()
    model = LGBMClassifier(verbose=-1).fit(X[: len(training)], training["target"].to_numpy())
    return model.predict_proba(X[len(training) :])[:, 1], {}


def run(folders, method, names):
    (RESULTS / method).mkdir(parents=True, exist_ok=True)
    warm_up_training()
    for name in names:
        training, later = split(*folders, name)
        found, figures = (lightgbm if method == "lightgbm" else counterpoise)(training, later)
        figures |= {
            "later": average_precision_score(later["target"], found),
            "mean_probability": float(found.mean()),
            "share": later["target"].mean(),
            "share_before": training["target"].mean(),
        }
        (RESULTS / method / f"{name}.json").write_text(json.dumps(figures))
        print_row(name, *figures.values())


def report():
    others = sorted(path.name for path in RESULTS.iterdir() if path.name != CURRENT)
    for names in ([*LOGS, *DEVELOPMENT], HELD_OUT, [*LOGS, *HELD_OUT]):
        own, *rest = ([_read(method, name) for name in names] for method in (CURRENT, *others))
        heads = ("Folds", "Reported", "Later", "Ratio", "Probability / share", "Share moved by")
        print_row("Table", *heads, *others)
        for name, mine, *theirs in zip(names, own, *rest, strict=True):
            print_row(
                name,
                *(mine[key] for key in ("scheme", "reported", "later")),
                f"{mine['reported'] / mine['later']:.2f}",
                f"{mine['mean_probability'] / mine['share']:.2f}",
                f"{mine['share'] / mine['share_before']:.2f}",
                *map(_later_and_reported, theirs),
            )
        for method, found in zip((CURRENT, *others), (own, *rest), strict=True):
            summary = f"{method}: later {np.mean([each['later'] for each in found]):.3f} on average"
            if ratios := [each["reported"] / each["later"] for each in found if "reported" in each]:
                summary += (
                    f"; ratio {np.median(ratios):.2f} at the median, {max(ratios):.2f} at most"
                )
            print(summary)
        print()


def _read(method, name):
    return json.loads((RESULTS / method / f"{name}.json").read_text())


def _later_and_reported(found):
    return f"{found['later']:.3f}" + (f" ({found['reported']:.3f})" if "reported" in found else "")


def main(logs_folder, r_folder, method=None, *names):
    if method is None:
        report()
    else:
        run((logs_folder, r_folder), method, names or NAMES)


if __name__ == "__main__":
    main(*sys.argv[1:])
