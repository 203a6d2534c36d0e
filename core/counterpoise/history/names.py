"""Features in plain words, as importance and reasons show them."""

import re
from collections.abc import Collection, Sequence

from counterpoise.history.definition import Definition, Feature, Span
from counterpoise.history.statistics import STATISTICS
from counterpoise.tables.features.fields import date_of
from counterpoise.tables.names import literal_name
from counterpoise.wording import figure

_UNITS = (
    ("year", 365.0),
    ("day", 1.0),
    ("hour", 1 / 24),
    ("minute", 1 / 1440),
    ("second", 1 / 86_400),
)
_UNIT = re.compile("(?i)(second|minute|hour|day|week|month|quarter|year|cycle|step|period|visit)s?")
_ID = re.compile(r"[\s_.-]+(?i:id|no|nr|num|number|key|code)$|(?<=[a-z])I[Dd]$")


def named(
    definition: Definition, features: Sequence[Feature], taken: Collection[str]
) -> list[Feature]:
    """The features with names that differ from each other and from those `taken`."""
    used, result = {name.casefold() for name in taken}, []
    for feature in features:
        name = stem = literal_name(describe_feature(definition, feature))
        copies = 1
        while name.casefold() in used:
            copies += 1
            name = f"{stem} ({copies})"
        used.add(name.casefold())
        result.append(feature.model_copy(update={"name": name}))
    return result


def duration(definition: Definition, length: float) -> str:
    """`36 hours` or `30 days` for dates, and `20 cycles` for a column called `cycle`."""
    unit, size = definition.time.name, 1.0
    if definition.time.holds == "datetime":
        fitting = [(unit, size) for unit, size in _UNITS if length >= size * (1 - 1e-9)]
        whole = [(u, s) for u, s in fitting[:2] if abs(length / s - round(length / s)) < 1e-6]
        unit, size = (whole or [pair for pair in fitting if pair[0] != "year"] or _UNITS[-1:])[0]
    count = figure(length / size)
    if not _UNIT.fullmatch(unit):
        return f"{count} {'unit' if count == '1' else 'units'} of {unit}"
    return f"{count} {unit}" if count == "1" or unit.endswith("s") else f"{count} {unit}s"


def moment(definition: Definition, time: float) -> str:
    if definition.time.holds == "datetime":
        return date_of(time)
    return f"{definition.time.name} {time:.15g}"


def describe_feature(definition: Definition, feature: Feature) -> str:
    """Such as "amount over this card's mean in the last 30 days"."""
    number, span, is_label = feature.number, feature.span, definition.reads_labels(feature)
    within = _within(definition, span)
    case = f"known {number}" if is_label else number
    mean, total = f"mean {case}", f"total {case}"
    if feature.label is not None:
        case = f"{number}={definition.classes[feature.label]}"
    is_flag = any(n.name == number and n.equals is not None for n in definition.numbers)
    if is_flag or feature.label is not None:
        mean, total = f"share of {case}", f"rows with {case}"
    earliest = f"row {span.last} rows back" if span.last else f"first row {within}"
    return STATISTICS[feature.statistic].words.format(
        whose=_whose(feature),
        number=number,
        within=within,
        baseline=_within(definition, feature.baseline) if feature.baseline else "",
        case=case,
        mean=mean,
        total=total,
        last=span.last,
        since="days since" if definition.time.holds == "datetime" else "time since",
        earliest="last row" if span.last == 1 else earliest,
        place="last position" if span.last == 1 else f"mean position {within}",
        partners=f"{_noun(feature.partner or '')}s",
        via=_noun(feature.via or ""),
        other=_noun(feature.other or ""),
    )


def _noun(column: str) -> str:
    return _ID.sub("", column) or column


def _whose(feature: Feature) -> str:
    by, of = ([_noun(name) for name in names] for names in (feature.by, feature.of or feature.by))
    if not by:
        return "the log's"
    if by == of:
        return f"this {' and '.join(by)}'s"
    return "the reverse pair's" if len(by) == 2 else f"this {of[0]}'s (as {by[0]})"


def _within(definition: Definition, span: Span) -> str:
    if count := span.last or span.first:
        end = "last" if span.last else "first"
        return f"in the {end} row" if count == 1 else f"in the {end} {count:,} rows"
    return f"in the last {duration(definition, span.window).removeprefix('1 ')}"
