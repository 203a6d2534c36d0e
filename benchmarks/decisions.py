"""Do guarantees hold, intervals cover, and the default threshold and calibration do well?

uv run python -m benchmarks.decisions [promises|calibration|speed] [DRAWS]

Held-out rows are drawn from populations whose truth is known from two million further rows.
"""

import sys
import time
from collections import defaultdict
from contextlib import suppress

import numpy as np
from scipy.special import expit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from benchmarks.harness import print_row
from counterpoise import decision
from counterpoise.decision.label_metrics import FORMULAS, Confusion
from counterpoise.decision.metrics import scored_classes
from counterpoise.errors import InputError
from counterpoise.scoring import HeldOutPredictions

RARE_SHARE = 0.05
SIZES = (20, 100, 1000)
GUARANTEES = {
    "recall": decision.MinRecall(value=0.8, confidence=0.9),
    "precision": decision.MinPrecision(value=0.5, confidence=0.9),
}
# The rare rows' scores. Those of the others are standard normal.
SIGNALS = {
    "weak": lambda rng, n: rng.normal(1, 1, n),
    "strong": lambda rng, n: rng.normal(3, 1, n),
    "partly hidden": lambda rng, n: rng.normal(np.where(rng.random(n) < 0.6, 4, 0.3), 1),
    "narrow": lambda rng, n: rng.normal(2, 0.5, n),
}


def draw(signal, n_rare, rng):
    y = (rng.random(round(n_rare / RARE_SHARE)) < RARE_SHARE).astype(np.intp)
    scores = rng.normal(size=len(y))
    scores[y == 1] = SIGNALS[signal](rng, y.sum())
    return scores, y


class Population:
    def __init__(self, signal):
        scores, y = draw(signal, 100_000, np.random.default_rng(1))
        self.signal, self.sorted = signal, [np.sort(scores[y == code]) for code in (0, 1)]
        edges = np.linspace(-6, 10, 1601)
        self.grid = (edges[1:] + edges[:-1]) / 2
        self.counts = np.array([np.histogram(part, edges)[0] for part in self.sorted], float)
        both = np.column_stack([1 - expit(scores), expit(scores)])
        self.ranked = {m: decision.score(m, y, both) for m in ("average_precision", "roc_auc")}

    def trials(self, n_rare, n_draws):
        """Held-out rows calibrated fold by fold, as in training, and the model's calibration."""
        rng = np.random.default_rng(n_rare)
        for _ in range(n_draws):
            scores, y = draw(self.signal, n_rare, rng)
            folds = np.empty_like(y)
            folds[np.argsort(y, kind="stable")] = np.arange(len(y)) % 5
            chances = np.empty((len(y), 2))
            for own in (folds == fold for fold in range(5)):
                fitted = decision.fit_calibration(scores[~own], y[~own])
                chances[own] = fitted.apply(scores[own, None])
            held_out = HeldOutPredictions(y, chances, np.ones(len(y)), folds)
            final = decision.fit_calibration(scores, y).apply(self.grid[:, None])[:, 1]
            yield scores, held_out, final

    def at(self, cut):
        """The metrics of flagging the raw scores from `cut` on."""
        below = np.array([np.searchsorted(part, cut) for part in self.sorted], float)
        cells = np.column_stack([below, [len(part) for part in self.sorted] - below]).ravel()
        confusion = Confusion.of(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), cells, 2)
        return {m: confusion.value(m, scored_classes(m, np.ones(2), 1)) for m in FORMULAS}

    def under(self, policy, final):
        return self.at(np.interp(policy.threshold, final, self.grid))

    def losses(self, final):
        shares, final = self.counts / self.counts.sum(), final.clip(1e-6, 1 - 1e-6)
        return {
            "brier": shares[0] @ final**2 + shares[1] @ (1 - final) ** 2,
            "log_loss": -(shares[0] @ np.log1p(-final) + shares[1] @ np.log(final)),
        }


def cases(sizes=SIZES):
    for population in map(Population, SIGNALS):
        for n_rare in sizes:
            yield population, n_rare


def promises(n_draws):
    """Three tables from the same draws: guarantees, intervals and the default threshold."""
    tables = {guarantees: [], intervals: [], thresholds: []}
    for population, n_rare in cases():
        trials = list(population.trials(n_rare, n_draws))
        for measure, rows in tables.items():
            rows.append({"Signal": population.signal, "Rare rows": n_rare})
            rows[-1] |= measure(population, trials)
    for rows in tables.values():
        print_row(*rows[0])
        for row in rows:
            print_row(*row.values())


def guarantees(population, trials):
    cells = {}
    for metric, rule in GUARANTEES.items():
        reached = []
        for _, held_out, final in trials:
            with suppress(InputError):
                reached.append(population.under(decision.resolve(rule, held_out, 1), final)[metric])
        cells[f"{metric}: given"] = len(reached) / len(trials)
        cells[f"{metric}: broken"] = np.sum(np.array(reached) < rule.value) / len(trials)
        cells[f"{metric}: mean"] = np.mean(reached) if reached else "-"
    return cells


def intervals(population, trials):
    covered = defaultdict(list)
    for _, held_out, final in trials:
        policy = decision.resolve(decision.DEFAULT_RULE, held_out, 1)
        truth = population.ranked | population.under(policy, final) | population.losses(final)
        for metric, found in decision.evaluate(held_out).items():
            if found.value is not None:
                covered[metric].append(found.low <= truth[metric] <= found.high)
    return {metric: np.mean(covered[metric]) for metric in decision.CLASS_METRICS}


def thresholds(population, trials):
    best, lost = max(population.at(cut)["f1"] for cut in population.grid[::4]), []
    for scores, held_out, final in trials:
        policy = decision.resolve(decision.DEFAULT_RULE, held_out, 1)
        order = np.argsort(-scores)
        hits = np.cumsum(held_out.y[order])
        last = (hits / (hits[-1] + np.arange(1, len(hits) + 1)))[:-1].argmax()
        usual = population.at(scores[order[last : last + 2]].mean())
        lost.append([best - population.under(policy, final)["f1"], best - usual["f1"]])
    ours, usual = (f"{loss:.4f}" for loss in np.mean(lost, axis=0))
    return {"Best F1": best, "Lost by f_beta": ours, "Lost by the best held-out cut": usual}


def calibration(n_draws):
    print_row("Signal", "Rare rows", "Log loss over the least possible, %", "Sigmoid", "Isotonic")
    for population, n_rare in cases((10, 100, 1000, 100_000)):
        rng, grid, losses = np.random.default_rng(0), population.grid, []
        shares = population.counts / population.counts.sum(axis=0).clip(1)
        seen = population.counts.sum(axis=0)
        ideal = IsotonicRegression(out_of_bounds="clip").fit(grid, shares[1], seen).predict(grid)
        for _ in range(max(n_draws * 10 // max(n_rare, 10), 1 if n_rare > 1000 else 20)):
            scores, y = draw(population.signal, n_rare, rng)
            if y.any():
                fits = (
                    decision.fit_calibration(scores, y).apply(grid[:, None])[:, 1],
                    LogisticRegression(C=1e4)
                    .fit(scores[:, None], y)
                    .predict_proba(grid[:, None])[:, 1],
                    IsotonicRegression(out_of_bounds="clip").fit(scores, y).predict(grid),
                )
                losses.append([population.losses(fit)["log_loss"] for fit in fits])
        excess = 100 * (np.mean(losses, axis=0) / population.losses(ideal)["log_loss"] - 1)
        print_row(population.signal, n_rare, *(f"{x:.2f}" for x in excess))


def speed(_):
    print_row("Rows", "Calibrate, CPU ms", "All metrics with intervals", "f_beta", "min_precision")

    def milliseconds(work, *arguments):
        start = time.process_time()
        work(*arguments)
        return f"{1000 * (time.process_time() - start):.1f}"

    for n_rows in (5_000, 1_000_000):
        scores, y = draw("strong", n_rows * RARE_SHARE, np.random.default_rng(0))
        cells = [milliseconds(decision.fit_calibration, scores, y)]
        chances = decision.fit_calibration(scores, y).apply(scores[:, None])
        held_out = HeldOutPredictions(y, chances, np.ones(n_rows), np.arange(n_rows) % 5)
        cells.append(milliseconds(decision.evaluate, held_out))
        for rule in (decision.DEFAULT_RULE, GUARANTEES["precision"]):
            cells.append(milliseconds(decision.resolve, rule, held_out, 1))
        print_row(f"{n_rows:,}", *cells)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (promises, calibration, speed)}
    for name in sys.argv[1:2] or parts:
        parts[name](int(sys.argv[2]) if sys.argv[2:] else 500)
