"""Draws the page's charts from the figures that it posts. This is no part of the public API."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Body, Response
from pydantic import ConfigDict, ValidationError, validate_call

from counterpoise import decision
from counterpoise.decision.views import cost_plot, curve_plots
from counterpoise.display.blocks import (
    Axis,
    Bar,
    Bars,
    Chart,
    Colour,
    Columns,
    Dots,
    Line,
    Mark,
    Plot,
)
from counterpoise.display.charts import draw
from counterpoise.errors import InputError
from counterpoise.evaluation.results import CalibrationBin
from counterpoise.evaluation.views import evaluation_calibration
from counterpoise.profile import views
from counterpoise.profile.results import BeforeAfter, ExampleType, Projection, RelevanceCurve
from counterpoise.sampling.specs import Histogram
from counterpoise.types import Label, Task
from counterpoise.wording import figure
from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.errors import NotFoundError
from counterpoise_service.errors.problems import input_error

router = APIRouter(prefix="/v1/charts", include_in_schema=False)


def bars(
    items: list[Bar], most: float | None = None, shown: int = 12, is_signed: bool = False
) -> Sequence[Chart]:
    return [Bars(items, most, shown, is_signed)]


def curves(curve: decision.Curve, at: int) -> Sequence[Chart]:
    return curve_plots(curve, at)


def cost(
    curve: decision.Curve, false_positive: float, false_negative: float, at: int
) -> Sequence[Chart]:
    return [cost_plot(curve, false_positive, false_negative, at)]


def calibration(bins: list[CalibrationBin], task: Task) -> Sequence[Chart]:
    return [evaluation_calibration(bins, task)]


def classes(
    counts: dict[str, int],
    rare: list[str],
    positive: str,
    types: dict[str, dict[ExampleType, float]],
) -> Sequence[Chart]:
    return [views.class_bars(counts, rare, positive), views.type_bars(types, counts, positive)]


def picture(projection: Projection, label: Label) -> Sequence[Chart]:
    return [views.types_picture(projection, label)]


def relevance(target: str, curve: RelevanceCurve) -> Sequence[Chart]:
    return [views.relevance_plot(target, curve)]


def complexity(
    whole: dict[str, float | None], of_class: dict[str, float | None]
) -> Sequence[Chart]:
    return views.complexity_bars(whole, of_class)


def resampled_classes(before: dict[str, int], after: dict[str, int]) -> Sequence[Chart]:
    return views.resampled_class_bars(before, after)


def resampled_rows(pictures: BeforeAfter, commonest: Label) -> Sequence[Chart]:
    return views.resampled_pictures(pictures, commonest)


def resampled_values(target: str, bins: Histogram) -> Sequence[Chart]:
    most = max(*bins.before, *bins.after)
    return [
        views.histogram(target, bins.bin_edges, counts, bins.rare_ranges, most)
        for counts in (bins.before, bins.after)
    ]


def timeline(
    x: Axis,
    y: Axis,
    period: float,
    series: list[tuple[Colour, str, list[tuple[float, float]]]],
    as_lines: bool,
) -> Sequence[Chart]:
    """Each series has a colour, a name, and its values by the start of their period."""
    marks: list[Mark] = []
    for colour, name, values in series:
        points = [(start + period / 2, value) for start, value in values]
        hints = [f"{name}: {figure(value, 4)}" for _, value in values]
        columns = [(start, start + period, value) for start, value in values]
        lines: list[Mark] = [Line(points, colour), Dots(points, hints, colour, 3)]
        marks += lines if as_lines else [Columns(columns, colour)]
    legend = [(colour, name) for colour, name, _ in series]
    return [Plot(y.title, x, y, marks, legend, (560, 270))]


DRAWERS: list[Callable[..., Sequence[Chart]]] = [
    *(bars, curves, cost, calibration, classes, picture, relevance, complexity),
    *(resampled_classes, resampled_rows, resampled_values, timeline),
]


@router.get("/predicted_against_actual/{model}")
def draw_values(model: str, caller: CurrentCaller) -> Response:
    """The page has no figures for this one, since they stay in the model's file."""
    from counterpoise.decision.regression.views import predicted_against_actual

    return _drawn([predicted_against_actual(caller.model(model).model)])


@router.post("/{name}")
def draw_charts(name: str, figures: Annotated[dict[str, Any], Body()]) -> Response:
    """`figures` are the arguments of the function of that name."""
    drawer = _validating(name)
    try:
        return _drawn(drawer(**figures))
    except ValidationError as error:
        raise input_error(error) from None
    except (ArithmeticError, LookupError, OSError, TypeError, ValueError):
        raise InputError("These figures make no chart.") from None


@cache
def _validating(name: str) -> Callable[..., Sequence[Chart]]:
    for drawer in DRAWERS:
        if drawer.__name__ == name:
            return validate_call(config=ConfigDict(allow_inf_nan=False))(drawer)
    raise NotFoundError(f"There is no chart {name!r}.")


def _drawn(charts: Sequence[Chart]) -> Response:
    trees = orjson.dumps(list(map(draw, charts)), default=tuple, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(trees, media_type="application/json")
