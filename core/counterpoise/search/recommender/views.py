"""A profile's recommendations as text."""

from typing import TYPE_CHECKING

from counterpoise.display.blocks import Grid, Section
from counterpoise.search.views import pipeline_names

if TYPE_CHECKING:
    from counterpoise.search.results import Characterization


def advice_rows(found: "Characterization") -> list[tuple[str, str, str]]:
    """The name, the expected gain and the reason of each."""
    names = pipeline_names(found.recommendations)
    return [
        (name, "" if one.expected_gain is None else f"{one.expected_gain:+.1%}", one.reason)
        for name, one in zip(names, found.recommendations, strict=True)
    ]


def gain_meaning(found: "Characterization") -> str:
    if any(one.expected_gain is None for one in found.recommendations):
        return ""
    change = "fall in RMSE" if found.task == "regression" else "rise in average precision"
    baseline = found.baseline if "+" in found.baseline else f"{found.baseline} with no resampling"
    return f"The gain is the expected {change} against {baseline}."


def advice_summary(found: "Characterization") -> list[str]:
    return [
        f"Try first: {name}, {gain} against a default {found.baseline} (more in .recommendations)"
        for name, gain, _ in advice_rows(found)[:1]
        if gain
    ]


def advice_section(found: "Characterization") -> Section:
    grid = Grid(["Pipeline", "Gain", "Why"], advice_rows(found))
    return Section("What to try", [grid], gain_meaning(found))
