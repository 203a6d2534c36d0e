"""Tell when the rows or labels before a row are older than any that training saw."""

import numpy as np

from counterpoise.history.definition import Definition, Feature, Span
from counterpoise.history.events import MISSING, Integers
from counterpoise.history.names import duration, moment
from counterpoise.notices import Notice
from counterpoise.types import Floats

# A log that goes on will set new records by chance, but rarely double them.
TOLERANCE = 2.0


def age_features(definition: Definition) -> list[Feature]:
    """The age of the newest earlier row and, where features read them, of the newest due label."""
    if definition.start is None:
        return []
    by = () if definition.own_clock is None else (definition.own_clock,)
    found = [Feature(statistic="age", by=by, span=Span(window=definition.reach, last=1))]
    if windows := [f.window for f in definition.features if definition.reads_labels(f)]:
        assert definition.target is not None
        span, labels = Span(window=max(windows)), definition.target.column.name
        found.append(Feature(statistic="since_latest", by=by, span=span, number=labels))
    return found


def with_limits(
    definition: Definition, times: Integers, keys: Integers, labels: Floats
) -> Definition:
    """The definition with the longest silences of its training log."""
    owners = np.zeros(len(times), np.int64)
    if definition.own_clock is not None:
        owners = keys[:, definition.key_names.index(definition.own_clock)]
    order = np.argsort(times, kind="stable")
    order = order[np.argsort(owners[order], kind="stable")]
    order = order[(times[order] != MISSING) & (owners[order] != MISSING)]

    def longest(rows: Integers) -> float:
        pauses = np.diff(times[rows])[owners[rows][1:] == owners[rows][:-1]]
        return float(pauses.max(initial=0) / definition.ticks_a_unit)

    firsts = order[np.append(True, owners[order][1:] != owners[order][:-1])]
    return definition.changed(
        start=float(times[firsts].max() / definition.ticks_a_unit),
        silence=longest(order),
        label_silence=longest(order[~np.isnan(labels[order])]),
    )


def warnings(definition: Definition, times: Integers, ages: Floats) -> list[str]:
    """`ages` are the `age_features` of the rows at `times`."""
    found: list[str] = []
    if definition.start is None:
        return found
    delay = definition.label_delay or 0.0
    for gauge, (silence, wait) in enumerate(
        [(definition.silence, 0.0), (definition.label_silence, delay)][: ages.shape[1]]
    ):
        limit = wait + TOLERANCE * (silence or 0.0)
        if (is_fresh := ages[:, gauge] <= limit).all():
            continue
        is_stale = ~is_fresh & (times > definition.ticks(definition.start + wait))
        # A pause that training saw may be longer than the features look back.
        if (silence or 0.0) > definition.reach - wait and definition.own_clock is None:
            is_stale &= ~np.isnan(ages[:, gauge])
        if is_stale.any():
            first = moment(definition, times[is_stale].min() / definition.ticks_a_unit)
            found.append((_stale_labels if gauge else _stale_rows)(definition, first))
    return found


def _stale_rows(definition: Definition, first: str) -> Notice:
    whose = f" of its {definition.own_clock!r}" if definition.own_clock else ""
    return Notice(
        "history_stale",
        f"The past is stale: rows{whose} are missing before the one at {first}. In training the "
        f"longest pause was {duration(definition, definition.silence or 0)}. Scores from there on "
        "may be off. Send the rows in between too, or score through a stream.",
        time=first,
    )


def _stale_labels(definition: Definition, first: str) -> Notice:
    assert definition.target is not None
    return Notice(
        "history_labels_stale",
        f"Labels that were due by {first} are not known, so scores from there on may be off. Send "
        f"earlier rows with their {definition.target.column.name!r}, or score through a stream.",
        time=first,
    )
