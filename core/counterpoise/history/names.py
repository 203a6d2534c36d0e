"""Features in plain words, as importance and reasons show them."""

import re
from collections.abc import Collection, Sequence

from counterpoise.history.definition import Definition, Feature, Span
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
        name = stem = literal_name(describe(definition, feature))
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


def describe(definition: Definition, feature: Feature) -> str:
    """Such as "amount over this card's mean in the last 30 days"."""
    whose, number = _whose(feature), feature.number
    within = _within(definition, feature.span)
    baseline = _within(definition, feature.baseline) if feature.baseline else ""
    is_label, partners = definition.reads_labels(feature), f"{_noun(feature.partner or '')}s"
    mean = f"mean known {number}" if is_label else f"mean {number}"
    case = f"known {number}"
    if feature.label is not None:
        is_flag, case = True, f"{number}={definition.classes[feature.label]}"
        mean = f"share of {case}"
    elif is_flag := any(n.name == number and n.equals is not None for n in definition.numbers):
        mean = f"share of {number}"
    since = "days since" if definition.time.holds == "datetime" else "time since"
    earliest = f"row {feature.span.last} rows back" if feature.span.last else f"first row {within}"
    place = "last position" if feature.span.last == 1 else f"mean position {within}"
    return {
        "count": f"{whose} rows {within}",
        "pace": f"{whose} pace {within} over that {baseline}",
        "age": f"{since} {whose} {'last row' if feature.span.last == 1 else earliest}",
        "known": f"{whose} rows with a known {number} {within}",
        "sum": f"{whose} {'rows with' if is_flag else 'total'} "
        f"{case if is_label else number} {within}",
        "mean": f"{whose} {mean} {within}",
        "deviation": f"{whose} standard deviation of {number} {within}",
        "difference": f"{number} minus {whose} mean {within}",
        "ratio": f"{number} over {whose} mean {within}",
        "z_score": f"{number} in standard deviations from {whose} mean {within}",
        "trend": f"{whose} {mean} {within} minus that {baseline}",
        "lag": f"{whose} {number} {feature.span.last} rows back",
        "distance": f"distance from {whose} {place}",
        "speed": f"speed from {whose} {place}",
        "since_latest": f"{since} {whose} last {case}",
        "since_earliest": f"{since} {whose} first {case} {within}",
        "since_other": f"{since} {whose} last row without {case}",
        "known_since": f"{whose} labelled rows since its last {case}",
        "distinct": f"{whose} distinct {partners} {within}",
        "shared": f"{whose} {partners} that have rows with this {_noun(feature.other or '')} as "
        f"{_noun(feature.via or '')}",
        "partners_mean": f"{mean} among {whose} {partners}, as {_noun(feature.via or '')}s",
    }[feature.statistic]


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
