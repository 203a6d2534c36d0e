"""A regression model's held-out predictions as a plot."""

import numpy as np

from counterpoise.decision.regression.residuals import passes
from counterpoise.decision.views import WIDE, binned_marks, calibration_points
from counterpoise.display.blocks import Axis, Colour, Dots, Line, Mark, Plot
from counterpoise.errors import InputError
from counterpoise.scoring.distribution import values_of
from counterpoise.scoring.model import Model
from counterpoise.types import Floats, Indices
from counterpoise.wording import figure

MOST_DOTS = 700


def predicted_against_actual(model: Model) -> Plot:
    """Some ordinary rows and some past the model's level, and the means of all rows in bins."""
    held_out, outlook = model.held_out, model.policy and model.policy.outlook
    if held_out is None or not outlook:
        raise InputError("The model has no held-out values to draw.")
    actual, predicted = held_out.y, values_of(held_out.predictions)
    is_rare, rng = passes(actual, outlook.level, outlook.side), np.random.default_rng(0)
    ordinary, rare = (
        rng.permutation(np.flatnonzero(side & (held_out.weights > 0)))[:MOST_DOTS]
        for side in (~is_rare, is_rare)
    )

    def dots(rows: Indices, colour: Colour) -> Dots:
        points = list(zip(predicted[rows].tolist(), actual[rows].tolist(), strict=True))
        hints = [f"{figure(x, 4)} predicted, {figure(y, 4)} actual" for x, y in points]
        return Dots(points, hints, colour, 2.4)

    shown = np.concatenate([ordinary, rare])
    x = _axis("Predicted", predicted[shown])
    y = _axis("Actual", np.concatenate([actual[shown], [x.low, x.high]]))
    means = calibration_points(predicted, actual, held_out.weights, are_probabilities=False)
    marks: list[Mark] = [
        dots(ordinary, "rest"),
        dots(rare, "rare-class"),
        Line([(x.low, x.low), (x.high, x.high)], "guide"),
        *binned_marks(means, are_probabilities=False),
    ]
    legend: list[tuple[Colour, str]] = [
        ("rest", "ordinary rows"),
        ("rare-class", f"{figure(outlook.level, 6)} or {outlook.side}"),
        ("common", "means of all rows"),
    ]
    return Plot("Predicted against actual", x, y, marks, legend, WIDE)


def _axis(title: str, values: Floats) -> Axis:
    margin = float(np.ptp(values)) / 40 or 1.0
    return Axis(title, float(values.min()) - margin, float(values.max()) + margin)
