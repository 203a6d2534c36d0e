"""A profile as tables and plots."""

from typing import TYPE_CHECKING

import polars as pl

from counterpoise.display.blocks import Bars, Grid, Plot, Section, Sentences
from counterpoise.display.displayed import brief
from counterpoise.wording import counted, figure

if TYPE_CHECKING:
    from counterpoise.profile.results import Profile


def profile_summary(found: "Profile") -> list[str]:
    size = f"{counted(found.n_rows, 'row')}, {counted(found.n_features, 'feature')}"
    title = f"Profile of {found.target!r}: {size}, imbalance {figure(found.imbalance_ratio)} to 1"
    return [title, *brief(found.findings, found.warnings)]


def profile_sections(found: "Profile") -> list[Section]:
    points = found.projection.points
    rare = [(at.x, at.y) for at in points if at.label == found.positive]
    others = [(at.x, at.y) for at in points if at.label != found.positive]
    picture = Plot("Parts the classes", "Spreads the rows", [], marks=rare, others=others)
    measures = [(name, value) for name, value in found.complexity.items() if value is not None]
    types = [(str(name), share) for name, share in found.example_types.items()]
    return [
        Section("Findings", [Sentences(found.findings)]),
        Section("Warnings", [Sentences(found.warnings)]),
        Section("Classes", [Grid(["Class", "Rows"], list(found.classes.items())), picture]),
        Section("Example types", [Bars(types)], f"Shares of the rows that are {found.positive!r}."),
        Section("Complexity", [Bars(measures)], "Higher is harder."),
    ]


def profile_frame(found: "Profile") -> pl.DataFrame:
    figures = {"imbalance_ratio": found.imbalance_ratio, "imbalance_degree": found.imbalance_degree}
    rows = [*figures.items(), *found.example_types.items(), *found.complexity.items()]
    return pl.DataFrame(rows, {"measure": str, "value": float}, orient="row")
