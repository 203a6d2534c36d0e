"""Metrics and curves as tables and plots."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from counterpoise.decision.estimates import Estimate
from counterpoise.display.blocks import Grid, Plot
from counterpoise.wording import cell_text, interval_text

if TYPE_CHECKING:
    from counterpoise.decision.curves import Curve

ABBREVIATIONS = {"roc", "auc", "mcc", "sera", "rmse", "mae", "f1"}
N_CALIBRATION_BINS = 10


def metric_title(name: str) -> str:
    words = " ".join(word.upper() if word in ABBREVIATIONS else word for word in name.split("_"))
    return words[0].upper() + words[1:]


def metric_line(name: str, estimate: Estimate) -> str:
    return f"{metric_title(name)} {cell_text(estimate.value)} ({interval_text(estimate)})"


def metrics_grid(metrics: Mapping[str, Estimate]) -> Grid:
    rows = [(metric_title(name), at.value, interval_text(at)) for name, at in metrics.items()]
    return Grid(["Metric", "Value", "95% interval"], rows)


def cut_at(curve: "Curve", threshold: float | None) -> int | None:
    """The point of the curve that flags the same rows as `threshold`, if it flags any."""
    if threshold is None or threshold > curve.thresholds[-1]:
        return None
    return int(np.searchsorted(curve.thresholds, threshold))


def ranking_plots(curve: "Curve", threshold: float | None = None) -> list[Plot]:
    """Precision against recall, and the ROC curve. Dashes are chance, and a dot the threshold."""
    n_others = curve.false_positives[0] + curve.true_negatives[0]
    trade_off = list(zip(curve.recall, curve.precision, strict=True))
    roc = [
        (n / (n_others or 1), r) for n, r in zip(curve.false_positives, curve.recall, strict=True)
    ]
    at, chance = cut_at(curve, threshold), curve.precision[0]
    marked = slice(0) if at is None else slice(at, at + 1)
    return [
        Plot("Recall", "Precision", trade_off, [(0, chance), (1, chance)], trade_off[marked]),
        Plot("False positive rate", "Recall", [*roc, (0, 0)], [(0, 0), (1, 1)], roc[marked]),
    ]


def calibration_plot(points: list[tuple[float, float]], predicted: str, observed: str) -> Plot:
    ends = [min(0.0, *map(min, points)), max(map(max, points))] if points else []
    return Plot(predicted, observed, points, [(end, end) for end in ends], points)


def curve_calibration(curve: "Curve") -> Plot:
    """Each dot holds about a tenth of the expected positives."""
    totals = np.array([curve.expected_positives, curve.true_positives, curve.false_positives])
    totals = np.pad(totals[:, ::-1], ((0, 0), (1, 0)))
    ends = np.searchsorted(totals[0], np.linspace(0, totals[0, -1], N_CALIBRATION_BINS + 1)[:-1])
    expected, hits, alarms = np.diff(totals[:, np.union1d(ends, totals.shape[1] - 1)])
    points = np.column_stack([expected, hits]) / (hits + alarms)[:, None]
    return calibration_plot([(x, y) for x, y in points], "Predicted probability", "Observed share")
