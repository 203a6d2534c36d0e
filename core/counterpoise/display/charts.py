"""Draws every chart, for the web page, notebooks and documents. charts.css has the colours."""

import math
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from counterpoise.display.blocks import (
    Axis,
    Bar,
    Bars,
    Chart,
    Columns,
    Dots,
    Legend,
    Line,
    Mark,
    Marker,
    Plot,
    Point,
)
from counterpoise.wording import figure, percent

STYLESHEET = Path(__file__).with_name("charts.css")
LEFT, RIGHT, TOP, BOTTOM, BARE_MARGIN = 60, 18, 10, 42, 26
SECONDS_A_DAY = 86_400


class Element(NamedTuple):
    """HTML or SVG as a tree, from which the web page builds nodes without parsing any markup."""

    tag: str
    attributes: dict[str, str | float]
    children: "Sequence[Element | str]" = ()


def draw(chart: Chart) -> Element:
    parts = [_plot(chart)] if isinstance(chart, Plot) else _bars(chart)
    return Element("figure", {"class": "chart"}, [*parts, *_legend(chart.legend)])


def _legend(legend: Legend) -> list[Element]:
    keys = [Element("li", {"class": colour}, [name]) for colour, name in legend]
    return [Element("ul", {"class": "legend"}, keys)] if keys else []


def _plot(plot: Plot) -> Element:
    (width, height), x, y = plot.size, plot.x, plot.y
    left, right = BARE_MARGIN if y.ticks == "none" else LEFT, width - RIGHT
    bottom = height - (BARE_MARGIN if x.ticks == "none" else BOTTOM)
    to_x, to_y = _scale(x, left, right), _scale(y, bottom, TOP)
    x_ticks = [(to_x(at), text) for at, text in _ticks(x)]
    y_ticks = [(to_y(at), text) for at, text in _ticks(y)]
    grid = [f"M{at} {TOP}V{bottom}" for at, _ in x_ticks]
    grid += [f"M{left} {at}H{right}" for at, _ in y_ticks]
    upright = f"translate(13 {(TOP + bottom) / 2}) rotate(-90)"
    parts = [
        Element("path", {"class": "grid", "d": "".join(grid)}),
        Element("path", {"class": "axis", "fill": "none", "d": f"M{left} {TOP}V{bottom}H{right}"}),
        *(Element("text", {"x": at, "y": bottom + 17}, [text]) for at, text in x_ticks),
        *(
            Element("text", {"x": left - 6, "y": at + 4, "text-anchor": "end"}, [text])
            for at, text in y_ticks
        ),
        Element("text", {"class": "title", "x": (left + right) / 2, "y": height - 5}, [x.title]),
        Element("text", {"class": "title", "transform": upright}, [y.title]),
    ]
    for mark in plot.marks:
        parts += _shapes(mark, lambda point: (to_x(point[0]), to_y(point[1])))
    frame: dict[str, str | float] = {
        "class": "plot wide" if width > 400 else "plot",
        "role": "img",
        "aria-label": plot.title,
        "width": width,
        "viewBox": f"0 0 {width} {height}",
        "text-anchor": "middle",
    }
    return Element("svg", frame, parts)


def _shapes(mark: Mark, place: Callable[[Point], Point]) -> Iterator[Element]:
    def listed(points: Sequence[Point]) -> str:
        return " ".join("{},{}".format(*place(point)) for point in points)

    def circle(point: Point, radius: float, colour: str) -> dict[str, str | float]:
        x, y = place(point)
        return {"class": f"dot {colour}", "cx": x, "cy": y, "r": radius}

    match mark:
        case Line(points, colour):
            # A notebook's viewer may drop the stylesheet, and would then fill the line.
            plain = {"fill": "none", "stroke": "gray"}
            yield Element(
                "polyline", {"class": f"line {colour}", "points": listed(points), **plain}
            )
        case Dots(points, hints, colour, radius):
            for point, hint in zip(points, hints, strict=True):
                yield Element("circle", circle(point, radius, colour), [_hint(hint)])
        case Columns(items, colour):
            for start, end, value in items:
                (x, y), (right, bottom) = place((start, value)), place((end, 0))
                size = {"width": round(right - x, 1), "height": round(bottom - y, 1)}
                box: dict[str, str | float] = {"class": f"bar {colour}", "x": x, "y": y, **size}
                yield Element("rect", box, [_hint(figure(value, 9))])
        case Marker(stops, at):
            yield Element(
                "circle", circle(stops[at], 6.5, "marker") | {"data-stops": listed(stops)}
            )


def _hint(text: str) -> Element:
    return Element("title", {}, [text])


def _scale(axis: Axis, start: float, end: float) -> Callable[[float], float]:
    span = axis.high - axis.low or 1.0
    return lambda at: round(start + (end - start) * min(max((at - axis.low) / span, 0), 1), 1)


def _ticks(axis: Axis) -> list[tuple[float, str]]:
    """About five round values, each with its text."""
    span = axis.high - axis.low
    if axis.ticks == "none" or span <= 0:
        return []
    power = 10.0 ** math.floor(math.log10(span / 5))
    most = 5 if axis.ticks == "days" else 6
    step = next(power * n for n in (1, 2, 5, 10, 20) if span / (power * n) <= most)
    steps = range(math.ceil(axis.low / step), math.floor(axis.high / step + 1e-9) + 1)
    if axis.ticks == "days":
        form = "%Y-%m-%d" if step >= 1 else "%m-%d %H:%M"
        moments = (datetime.fromtimestamp(round(n * step * SECONDS_A_DAY), UTC) for n in steps)
        return [(n * step, f"{moment:{form}}") for n, moment in zip(steps, moments, strict=True)]
    return [(n * step, _compact(n * step)) for n in steps]


def _compact(value: float) -> str:
    for least, unit, suffix in ((1e12, 1, ""), (1e9, 1e9, "B"), (1e6, 1e6, "M"), (1e4, 1e3, "K")):
        if abs(value) >= least:
            return f"{value / unit:.6g}{suffix}"
    return figure(value, 6)


def _bars(bars: Bars) -> list[Element]:
    """They are HTML around the bars themselves, so that long names fit any width."""
    items = [item if isinstance(item, Bar) else Bar(*item) for item in bars.items]
    most = bars.most or max((abs(bar.value or 0) for bar in items), default=0) or 1
    rows = [_bar_row(bar, most, bars.is_signed) for bar in items]
    shown = bars.shown if bars.shown and len(rows) > bars.shown + 2 else len(rows)
    parts = [Element("figcaption", {}, [bars.title])] if bars.title else []
    parts.append(Element("ul", {"class": "bars"}, rows[:shown]))
    if rest := rows[shown:]:
        summary = Element("summary", {}, [f"{len(rest):,} more"])
        parts.append(Element("details", {}, [summary, Element("ul", {"class": "bars"}, rest)]))
    return parts


def _bar_row(bar: Bar, most: float, is_signed: bool) -> Element:
    share = (bar.value or 0) / most
    start, parts = 0.0, bar.parts or [(bar.colour, abs(share))]
    if is_signed:
        start = 0.5 + min(share, 0) / 2
        parts = [("rare-class" if share > 0 else "common", abs(share) / 2)]
    pieces = []
    for colour, width in parts:
        hint = [_hint(f"{colour}: {percent(width)}")] if bar.parts else []
        box = {"x": f"{start:.2%}", "width": f"{width:.2%}", "height": "100%"}
        pieces.append(Element("rect", {"class": colour, **box}, hint))
        start += width
    text = bar.text or ("-" if bar.value is None else figure(bar.value))
    track = Element("svg", {"class": "track", "height": 14, "aria-hidden": "true"}, pieces)
    cells = [Element("span", {}, [bar.name]), track, Element("span", {}, [text])]
    return Element("li", {"title": bar.hint or bar.name}, cells)
