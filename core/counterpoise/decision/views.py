"""Metrics and curves as tables and plots."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from counterpoise.decision.estimates import Estimate
from counterpoise.decision.statistics import bin_rows
from counterpoise.display.blocks import Axis, Dots, Grid, Line, Mark, Marker, Plot, Point
from counterpoise.types import Floats
from counterpoise.wording import cell_text, counted, figure, interval_text

if TYPE_CHECKING:
    from counterpoise.decision.curves import Curve

ABBREVIATIONS = {"roc", "auc", "mcc", "sera", "rmse", "mae", "f1"}
WIDE = (520, 350)


class CalibrationPoint(NamedTuple):
    n_rows: float
    predicted: float
    observed: float


def metric_title(name: str) -> str:
    words = " ".join(word.upper() if word in ABBREVIATIONS else word for word in name.split("_"))
    return words[0].upper() + words[1:]


def metric_line(name: str, estimate: Estimate) -> str:
    return f"{metric_title(name)} {cell_text(estimate.value)} ({interval_text(estimate)})"


def metrics_grid(metrics: Mapping[str, Estimate]) -> Grid:
    rows = [(metric_title(name), at.value, interval_text(at)) for name, at in metrics.items()]
    return Grid(["Metric", "Value", "95% interval"], rows)


def cut_at(curve: "Curve", threshold: float) -> int:
    """The point that flags the same rows as `threshold`. One past the last flags none."""
    return int(np.searchsorted(curve.thresholds, threshold))


def curve_plots(curve: "Curve", at: int | None = None) -> list[Plot]:
    """Precision against recall, ROC and calibration. Dashes are chance, and a dot is the cut."""
    n_others = curve.false_positives[0] + curve.true_negatives[0] or 1
    trade_off = list(zip(curve.recall, curve.precision, strict=True))
    roc = [(n / n_others, r) for n, r in zip(curve.false_positives, curve.recall, strict=True)]

    def marks(points: list[Point], guide: list[Point], unflagged: Point) -> list[Mark]:
        marker = [] if at is None else [Marker([*points, unflagged], at)]
        return [Line(guide, "guide"), Line(points), *marker]

    chance, recall = curve.precision[0], Axis("Recall")
    ranking = marks(trade_off, [(0, chance), (1, chance)], (0, 1))
    alarms = marks([*roc, (0, 0)], [(0, 0), (1, 1)], (0, 0))
    return [
        Plot("Precision and recall", recall, Axis("Precision"), ranking, size=WIDE),
        Plot("ROC curve", Axis("False positive rate"), recall, alarms),
        calibration_plot(_curve_calibration(curve), are_probabilities=True),
    ]


def cost_plot(curve: "Curve", false_positive: float, false_negative: float, at: int) -> Plot:
    """What the errors cost at each threshold, with the cut `at` in view."""
    alarms = np.array([*curve.false_positives, 0])
    misses = np.array([*curve.false_negatives, curve.false_negatives[0] + curve.true_positives[0]])
    costs = (false_positive * alarms + false_negative * misses).tolist()
    # Flagging everything can cost so much that the rest of the curve would lie flat.
    wanted = max(2 * min(costs[0], costs[-1]), 1.2 * costs[at]) or max(costs)
    x = Axis("Threshold", high=min(1, 1.05 * curve.thresholds[-1]))
    y = Axis("Cost", high=min(max(costs), wanted) or 1)
    stops = list(zip([*curve.thresholds, x.high], costs, strict=True))
    in_view = [stop for stop in stops if stop[1] <= y.high]
    return Plot("Cost by threshold", x, y, [Line(in_view), Marker(stops, at)])


def calibration_plot(bins: Sequence[CalibrationPoint], *, are_probabilities: bool) -> Plot:
    """True predictions lie on its diagonal."""
    values = [0.0, *(value for each in bins for value in (each.predicted, each.observed))]
    low, high = 1.1 * min(values), 1.1 * max(values)
    x, y = "Predicted", "Actual"
    if are_probabilities:
        x, y, high = "Predicted probability", "Observed share", min(high, 1)
    marks = [Line([(low, low), (high, high)], "guide"), *binned_marks(bins, are_probabilities)]
    return Plot("Calibration", Axis(x, low, high), Axis(y, low, high), marks)


def binned_marks(bins: Sequence[CalibrationPoint], are_probabilities: bool) -> list[Mark]:
    def text(value: float) -> str:
        return f"{figure(round(100 * value, 4))}%" if are_probabilities else figure(value, 4)

    points = [(each.predicted, each.observed) for each in bins]
    hints = [
        f"{counted(round(n), 'row')}: {text(predicted)} predicted, {text(observed)} observed"
        for n, predicted, observed in bins
    ]
    return [Line(points), Dots(points, hints)]


def calibration_points(
    predicted: Floats, observed: Floats, weights: Floats, *, are_probabilities: bool
) -> list[CalibrationPoint]:
    pairs = np.column_stack([predicted, observed])
    return [
        CalibrationPoint(weights[rows].sum(), *np.average(pairs[rows], 0, weights[rows]))
        for rows in bin_rows(predicted, weights, are_probabilities=are_probabilities)
    ]


def _curve_calibration(curve: "Curve") -> list[CalibrationPoint]:
    """The rows between two thresholds count as one, with their weight."""
    totals = [curve.expected_positives, curve.true_positives, curve.false_positives]
    steps = -np.diff(totals, append=0)
    expected, hits, alarms = steps[:, steps[1] + steps[2] > 0]
    weights = hits + alarms
    return calibration_points(expected / weights, hits / weights, weights, are_probabilities=True)
