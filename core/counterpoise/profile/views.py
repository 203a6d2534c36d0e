"""A profile as tables and plots."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

import polars as pl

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
    Section,
    Sentences,
)
from counterpoise.display.displayed import brief
from counterpoise.types import Label, class_key
from counterpoise.wording import cell_text, counted, figure, percent

if TYPE_CHECKING:
    from counterpoise.profile.results import (
        BeforeAfter,
        ExampleType,
        Point,
        Profile,
        Projection,
        RelevanceCurve,
    )

CLASSES_SHOWN = 8
LONGEST_TITLE = 34
# How many of a row's five nearest rows share its class.
EXAMPLE_TYPES: "dict[ExampleType, str]" = {
    "safe": "four or five",
    "borderline": "two or three, or one from a larger group",
    "rare": "one, as a lone pair",
    "outlier": "none",
}
COMPLEXITY = {
    "Overlap of columns": {
        "F1": "Means, best column",
        "F1v": "Means, best direction",
        "F2": "Volume of the overlap",
        "F3": "Overlap in the best column",
        "F4": "Overlap in all columns",
    },
    "Neighbourhoods": {
        "N1": "Rows on the border",
        "N2": "Distance to classmates",
        "N3": "Nearest-neighbour errors",
        "N4": "Errors between classmates",
        "T1": "Spheres to cover",
        "LSC": "Nearness of other classes",
    },
    "Linearity and balance": {
        "L1": "Linear error distance",
        "L2": "Linear error rate",
        "L3": "Errors between classmates",
        "C1": "Imbalance by entropy",
        "C2": "Imbalance by ratio",
    },
    "Sparseness": {
        "density": "Few close classmates",
        "clsCoef": "Loose clusters",
        "hubs": "Few hubs",
        "T2": "Features per row",
        "T3": "Components per row",
        "T4": "Components per column",
    },
}


def profile_summary(found: "Profile") -> list[str]:
    size = f"{counted(found.n_rows, 'row')}, {counted(found.n_features, 'feature')}"
    title = f"Profile of {found.target!r}: {size}, imbalance {figure(found.imbalance_ratio)} to 1"
    return [title, *brief(found.findings, found.warnings)]


def profile_sections(found: "Profile") -> list[Section]:
    positive, rare = class_key(found.positive), [class_key(each) for each in found.rare_classes]
    classes: list[Chart] = [
        class_bars(found.classes, rare, positive),
        types_picture(found.projection, found.positive),
        *([relevance_plot(found.target, found.relevance)] if found.relevance else []),
    ]
    return [
        Section("Findings", [Sentences(found.findings)]),
        Section("Warnings", [Sentences(found.warnings)]),
        Section("Classes", classes),
        Section(
            "Example types",
            [type_bars(found.example_types_by_class, found.classes, positive)],
            "By how many of a row's five nearest rows share its class.",
        ),
        Section(
            "Complexity",
            complexity_bars(found.complexity, found.complexity_by_class.get(positive, {})),
            f"Higher is harder. Orange bars are of {found.positive!r} against the rest.",
        ),
    ]


def profile_frame(found: "Profile") -> pl.DataFrame:
    figures = {"imbalance_ratio": found.imbalance_ratio, "imbalance_degree": found.imbalance_degree}
    rows = [*figures.items(), *found.example_types.items(), *found.complexity.items()]
    return pl.DataFrame(rows, {"measure": str, "value": float}, orient="row")


def class_bars(counts: Mapping[str, int], rare: Sequence[str], positive: str) -> Bars:
    return _count_bars(_class_order(counts, positive), counts, rare, None)


def resampled_class_bars(before: Mapping[str, int], after: Mapping[str, int]) -> list[Bars]:
    """The classes before and after a resampler, in one order and on one scale."""
    names, most = _class_order(before), max(*before.values(), *after.values())
    return [_count_bars(names, counts, names[1:], most) for counts in (before, after)]


def type_bars(
    shares: "Mapping[str, Mapping[ExampleType, float]]", counts: Mapping[str, int], positive: str
) -> Bars:
    """Each class's example types."""
    items = [
        Bar(name, 1, f"{percent(own['safe'])} safe", parts=[(at, own[at]) for at in EXAMPLE_TYPES])
        for name in _class_order(counts, positive)
        if (own := shares.get(name))
    ]
    legend: list[tuple[Colour, str]] = [(at, f"{at}: {text}") for at, text in EXAMPLE_TYPES.items()]
    return Bars(items, shown=CLASSES_SHOWN, legend=legend)


def complexity_bars(
    whole: Mapping[str, float | None], of_class: Mapping[str, float | None]
) -> list[Bars]:
    """Whole-table values mostly describe the largest class, so the rare one's stand for them."""

    def bar(name: str, meaning: str) -> Bar:
        own, hint = of_class.get(name), f"{meaning}. Whole table: {cell_text(whole.get(name))}"
        value = whole.get(name) if own is None else own
        text = "-" if value is None else f"{value:.3f}"
        return Bar(
            f"{name} · {meaning}", value, text, "common" if own is None else "rare-class", hint
        )

    return [
        Bars([bar(*measure) for measure in measures.items()], most=1, title=family)
        for family, measures in COMPLEXITY.items()
    ]


def types_picture(projection: "Projection", label: Label) -> Plot:
    """The rows on two axes, with those of one class coloured by example type."""
    legend: dict[Colour, str] = {"rest": "other classes", **{at: at for at in EXAMPLE_TYPES}}
    return _picture(
        projection,
        projection.points,
        legend,
        lambda point: point.type if point.label == label and point.type else "rest",
    )


def resampled_pictures(pictures: "BeforeAfter", commonest: Label) -> list[Plot]:
    """The rows before and after a resampler, on the same axes."""

    def colour(point: "Point") -> Colour:
        if point.origin in ("copy", "synthetic"):
            return "new"
        return "rest" if point.label == commonest else "rare-class"

    both = [*pictures.before.points, *pictures.after.points]
    others = {str(point.label) for point in both if point.label != commonest}
    rare = others.pop() if len(others) == 1 else "rarer classes"
    legend: dict[Colour, str] = {"rest": str(commonest), "new": "new rows", "rare-class": rare}
    return [_picture(side, both, legend, colour) for side in (pictures.before, pictures.after)]


def relevance_plot(target: str, curve: "RelevanceCurve") -> Plot:
    """The target's histogram, under a line that says how much each value matters."""
    edges, most = curve.bin_edges, max(curve.bin_counts)
    plot = histogram(target, edges, curve.bin_counts, curve.rare_ranges, most)
    pairs = zip(curve.values, curve.relevance, strict=True)
    line = [(value, most * height) for value, height in pairs if edges[0] <= value <= edges[-1]]
    return plot._replace(marks=[*plot.marks, Line(line, "guide")])


def histogram(
    target: str,
    edges: Sequence[float],
    counts: Sequence[int],
    rare_ranges: Sequence[tuple[float | None, float | None]],
    most: int,
) -> Plot:
    def colour(value: float) -> Colour:
        is_rare = any(
            (low is None or low <= value) and (high is None or value <= high)
            for low, high in rare_ranges
        )
        return "rare-class" if is_rare else "rest"

    marks = [
        Columns([(start, end, count)], colour((start + end) / 2))
        for (start, end), count in zip(pairwise(edges), counts, strict=True)
    ]
    x = Axis(_shortened(target, LONGEST_TITLE), edges[0], edges[-1])
    return Plot("The target's histogram", x, Axis("Rows", high=most), marks, size=(520, 280))


def _class_order(counts: Mapping[str, int], positive: str | None = None) -> list[str]:
    """The largest first. Where that would fold the class of interest away, it leads."""
    names = sorted(counts, key=lambda name: -counts[name])
    if positive in names[CLASSES_SHOWN:]:
        names.sort(key=lambda name: name != positive)
    return names


def _count_bars(
    names: Sequence[str], counts: Mapping[str, int], rare: Sequence[str], most: int | None
) -> Bars:
    total, items = sum(counts.values()), []
    for name in names:
        count = counts.get(name, 0)
        text = f"{count:,} · {percent(count / total)}"
        items.append(Bar(name, count, text, "rare-class" if name in rare else "rest"))
    return Bars(items, most, CLASSES_SHOWN)


def _picture(
    projection: "Projection",
    framed: "Sequence[Point]",
    legend: Mapping[Colour, str],
    colour_of: "Callable[[Point], Colour]",
) -> Plot:
    """`framed` are the rows that set the axes' ranges."""
    marks: list[Mark] = []
    keys = []
    for colour, name in legend.items():
        if points := [point for point in projection.points if colour_of(point) == colour]:
            hints = [f"Row {point.row}: {point.label}" for point in points]
            radius = 2.4 if colour == "rest" else 3.2
            marks.append(Dots([(point.x, point.y) for point in points], hints, colour, radius))
            keys.append((colour, _shortened(name, LONGEST_TITLE)))
    x = _bare_axis(projection.x_columns, [point.x for point in framed])
    y = _bare_axis(projection.y_columns, [point.y for point in framed])
    return Plot("The rows on two axes", x, y, marks, keys, (500, 360))


def _bare_axis(columns: Sequence[str], values: list[float]) -> Axis:
    """A few stray rows would squeeze the rest into a corner, so the axis ends before them."""
    values, n_stray = sorted(values), len(values) // 200
    first, last = values[n_stray], values[-1 - n_stray]
    span = last - first or 1.0
    low, high = max(values[0], first - span / 2), min(values[-1], last + span / 2)
    titles = list(accumulate(columns, "{}, {}".format)) or [""]
    title = next((at for at in reversed(titles) if len(at) <= LONGEST_TITLE), titles[0])
    return Axis(_shortened(title, LONGEST_TITLE), low - span / 25, high + span / 25, "none")


def _shortened(name: str, most: int) -> str:
    """Long names often differ only at the end."""
    tail = most // 4
    return name if len(name) <= most else f"{name[: most - tail - 1]}…{name[-tail:]}"
