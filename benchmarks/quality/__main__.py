"""Train on a suite of tables, and compare with the predictions that `peers` has kept.

python -m benchmarks.quality DATA_FOLDER SUITE BUDGET ...

The suites are "textbook", and the "dev" and "aside" halves of the tables that `company` makes.
"""

import sys

import numpy as np
from sklearn.metrics import average_precision_score, f1_score, precision_recall_curve

from benchmarks.harness import print_row, timed, warm_up_training
from benchmarks.quality.tables import RESULTS, halves, named_tables, result_path, save
from counterpoise import train

OURS = "Counterpoise"
N_PARTS = 5


def run(folder, name, budget):
    training, test = halves(folder, name)

    def work():
        model = train(training, "target", time_budget_s=budget).model
        return model, model.predict_proba(test)

    seconds, (model, found) = timed(work)
    arrays = {"y": test["target"], "probabilities": found, "labels": model.predict(test)}
    save(name, f"{OURS} {budget:g} s", seconds=seconds, **arrays)


def tuned_labels(y, probabilities):
    """A peer's labels. Each fifth of the test rows gets the decision that suits the other four."""
    labels, parts = np.empty_like(y), np.empty_like(y)
    parts[np.argsort(y, kind="stable")] = np.arange(len(y)) % N_PARTS
    for part in range(N_PARTS):
        decide = best_decision(y[parts != part], probabilities[parts != part])
        labels[parts == part] = decide(probabilities[parts == part])
    return labels


def best_decision(y, probabilities):
    """The threshold of the best F1, or for more classes the best power of their frequencies."""
    if probabilities.shape[1] == 2:
        precision, recall, cuts = precision_recall_curve(y, probabilities[:, 1])
        best = (precision * recall / np.maximum(precision + recall, 1e-12))[:-1].argmax()
        cut = (cuts[best] + cuts[max(best - 1, 0)]) / 2
        return lambda found: found[:, 1] >= cut
    sizes = np.bincount(y, minlength=probabilities.shape[1]) + 1.0
    factors = max(
        (sizes**-power for power in np.linspace(-1, 1, 21)),
        key=lambda factors: f1_score(y, (probabilities * factors).argmax(axis=1), average="macro"),
    )
    return lambda found: (found * factors).argmax(axis=1)


def figures(path):
    """Average precision, F1, Brier score and seconds. Several classes get the mean of each."""
    with np.load(path) as found:
        y, probabilities = found["y"], found["probabilities"]
        labels = found["labels"] if "labels" in found else tuned_labels(y, probabilities)
        scored = [1] if probabilities.shape[1] == 2 else range(probabilities.shape[1])
        return (
            np.mean([average_precision_score(y == k, probabilities[:, k]) for k in scored]),
            f1_score(y, labels, labels=scored, average="macro", zero_division=0),
            sum(np.mean((probabilities[:, k] - (y == k)) ** 2) for k in scored),
            float(found["seconds"]),
        )


def report(tables):
    methods = sorted(path.stem for path in (RESULTS / tables[-1]).iterdir())
    found = np.array([[figures(result_path(name, m)) for m in methods] for name in tables])
    precision = found[..., 0]
    regret = 1 - precision / precision.max(axis=1, keepdims=True)
    order = np.argsort(-precision.mean(axis=0))
    print_row("Method", "Average precision", "Regret", "Tables won", "F1", "Brier", "Seconds")
    for at in order:
        mean, f1, brier, seconds = found[:, at].mean(axis=0)
        shortfall, wins = f"{regret[:, at].mean():.1%}", np.sum(regret[:, at] == 0)
        print_row(methods[at], mean, shortfall, wins, f1, f"{brier:.4f}", f"{seconds:.1f}")
    print()
    is_ours = np.char.startswith(methods, OURS)
    lead = precision[:, is_ours] / precision[:, ~is_ours].max(axis=1, keepdims=True) - 1
    leads = [f"Lead of {method}" for method in np.array(methods)[is_ours]]
    print_row("Table", *(methods[at] for at in order), *leads)
    for name, row, gains in zip(tables, precision, lead, strict=True):
        print_row(name.partition("/")[2], *row[order], *(f"{gain:+.1%}" for gain in gains))
    print_row("Mean", *precision.mean(axis=0)[order], *(f"{gain:+.1%}" for gain in lead.mean(0)))


def main(folder, suite, *budgets):
    tables = named_tables(suite)
    warm_up_training()
    for budget in map(float, budgets):
        for name in tables:
            if not result_path(name, f"{OURS} {budget:g} s").exists():
                run(folder, name, budget)
    report(tables)


if __name__ == "__main__":
    main(*sys.argv[1:])
