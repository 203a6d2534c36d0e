"""The kernel that computes every feature, for one live row as for a whole log."""

import numpy as np

from counterpoise.compiling import helper, kernel
from counterpoise.history.events import MISSING, Integers
from counterpoise.history.numbering import ABSENT, number_of
from counterpoise.history.plan import EVENT, STATISTICS, STEP_BITS, Plan
from counterpoise.history.timelines import (
    LENGTH,
    SCRATCH,
    START,
    STRIDE,
    SUMMED,
    Store,
    row_key,
    search,
    settle,
    steps_of,
    timeline_key,
)
from counterpoise.types import Floats

(
    COUNT, PACE, AGE, KNOWN, SUM, MEAN, DEVIATION, DIFFERENCE, RATIO, Z_SCORE, TREND, LAG,
    DISTANCE, SPEED, SINCE_LATEST, SINCE_EARLIEST, SINCE_OTHER, KNOWN_SINCE,
    DISTINCT, SHARED, PARTNERS_MEAN,
) = range(len(STATISTICS))  # fmt: skip
# Added to a deviation before dividing by it: a 64th of the column's spread.
LEAST_DEVIATION = 2.0 ** (STEP_BITS - 6)


@kernel
def compute(
    plan: Plan,
    store: Store,
    times: Integers,
    keys: Integers,
    values: Floats,
    scratch: Integers,
    out: Floats,
) -> None:
    """Fill `out` for the rows. `scratch` has two places for each row and three for each span."""
    n_rows, timelines, entries = len(times), store.timelines, store.entries
    lines, following, bounds = scratch[:n_rows], scratch[n_rows:], scratch[2 * n_rows :]
    spans, features, scales = plan.spans, plan.features, plan.scales
    for view in plan.views:
        index = view[0]
        # Rows are chained by timeline, so that each is read once and searches start nearby.
        for row in range(n_rows - 1, -1, -1):
            key = row_key(index, keys, row, view[1], view[2])
            is_blank = key == MISSING or times[row] == MISSING
            line = ABSENT if is_blank else number_of(store.slots, key)
            lines[row], following[row] = line, 0
            if is_blank:
                lines[row] = MISSING
                for feature in range(view[5], view[6]):
                    out[row, features[feature, 1]] = np.nan
            elif line != ABSENT:
                following[row] = timelines[line, SCRATCH]
                timelines[line, SCRATCH] = row + 1
        for head in range(n_rows):
            line, start, stride, length = lines[head], 0, 0, 0
            if line == MISSING or (line != ABSENT and not timelines[line, SCRATCH]):
                continue
            if line != ABSENT:
                start, stride, length = (
                    timelines[line, START],
                    timelines[line, STRIDE],
                    timelines[line, LENGTH],
                )
                timelines[line, SCRATCH] = 0
            for at in range(3 * view[3], 3 * view[4]):
                bounds[at] = length if following[head] == 0 else 0
            row = head
            while row >= 0:
                time, next_row, end = times[row], following[row] - 1, 0
                for span in range(view[3], view[4]):
                    of_labels, latest = spans[span, 0], time - spans[span, 1]
                    if span == view[3] or of_labels != spans[span - 1, 0]:
                        end = search(entries, start, stride, length, latest, bounds[3 * span + 1])
                        if end and end > timelines[line, SUMMED + of_labels]:
                            # Later rows of the chain will read on, and one long run is quicker.
                            stop = end if next_row < 0 else min(end + 64, length)
                            settle(plan, store, index, line, of_labels, stop)
                    hint = min(bounds[3 * span + 2], end)
                    low = search(entries, start, stride, end, latest - spans[span, 2], hint)
                    bounds[3 * span + 2], high = low, end
                    last, first = spans[span, 3], spans[span, 4]
                    if last and high - low > last:
                        moment = entries[start + (high - last) * stride]
                        low = search(entries, start, stride, high, moment - 1, high - last)
                    if first and high - low > first:
                        moment = entries[start + (low + first - 1) * stride]
                        high = search(entries, start, stride, high, moment, low + first)
                    bounds[3 * span], bounds[3 * span + 1] = low, high
                for feature in range(view[5], view[6]):
                    statistic, span = features[feature, 0], features[feature, 2]
                    low, high = bounds[3 * span], bounds[3 * span + 1]
                    result = np.nan
                    if statistic == COUNT:
                        result = high - low
                    elif statistic >= DISTINCT:
                        result = _of_partners(
                            plan, store, feature, start, stride, low, high, time, keys, row
                        )
                    elif high == low:
                        if statistic in (PACE, KNOWN, SUM):
                            result = 0.0
                    elif statistic == AGE:
                        result = (time - entries[start + low * stride]) / plan.ticks_a_unit
                    elif KNOWN <= statistic <= RATIO and statistic != DEVIATION:
                        n = _total(entries, start + features[feature, 4], stride, low, high)
                        total = _total(entries, start + features[feature, 5], stride, low, high)
                        column = features[feature, 7]
                        center, steps = scales[column, 0], scales[column, 1]
                        if statistic == KNOWN:
                            result = n
                        elif statistic == SUM:
                            result = total / steps + n * center
                        elif statistic == DIFFERENCE:
                            result = (
                                steps_of(values[row, column], scales, column) - total / n
                            ) / steps
                        else:
                            result = total / (n * steps) + center
                            if statistic == RATIO:
                                own = steps_of(values[row, column], scales, column) / steps + center
                                result = own / result if result > 0 else np.nan
                    else:
                        result = _other(
                            plan, store, feature, start, stride, bounds, time, values, row
                        )
                    out[row, features[feature, 1]] = result
                row = next_row


@helper
def _total(entries: Integers, at: int, stride: int, low: int, high: int) -> int:
    if high == low:
        return 0
    return entries[at + (high - 1) * stride] - (entries[at + (low - 1) * stride] if low else 0)


@helper
def _mean(entries: Integers, known: int, summed: int, stride: int, low: int, high: int) -> float:
    """In steps; NaN if no cell is known."""
    return _total(entries, summed, stride, low, high) / _total(entries, known, stride, low, high)


@helper
def _other(
    plan: Plan,
    store: Store,
    feature: int,
    start: int,
    stride: int,
    bounds: Integers,
    time: int,
    values: Floats,
    row: int,
) -> float:
    """The less common statistics of a span that is not empty."""
    entries, scales, fields = store.entries, plan.scales, plan.features[feature]
    statistic, span, baseline, column = fields[0], fields[2], fields[3], fields[7]
    low, high = bounds[3 * span], bounds[3 * span + 1]
    base_low, base_high = bounds[3 * baseline], bounds[3 * baseline + 1]
    known, summed = start + fields[4], start + fields[5]
    if statistic == PACE:
        expected = (base_high - base_low) * (plan.spans[span, 2] / plan.spans[baseline, 2])
        return (high - low) / expected if expected > 0 else np.nan
    if statistic == LAG:
        is_there = high - low >= plan.spans[span, 3]
        return store.cells[entries[start + low * stride + EVENT], column] if is_there else np.nan
    if statistic == TREND:
        before = _mean(entries, known, summed, stride, base_low, base_high)
        return (_mean(entries, known, summed, stride, low, high) - before) / scales[column, 1]
    if statistic in (DEVIATION, Z_SCORE):
        if _total(entries, known, stride, low, high) < 2:
            return np.nan
        mean = _mean(entries, known, summed, stride, low, high)
        square = _mean(entries, known, start + fields[6], stride, low, high) * 2.0**STEP_BITS
        deviation = np.sqrt(max(square - mean * mean, 0.0))
        if statistic == DEVIATION:
            return deviation / scales[column, 1]
        return (steps_of(values[row, column], scales, column) - mean) / (
            deviation + LEAST_DEVIATION
        )
    if statistic in (DISTANCE, SPEED):
        square = 0.0
        for axis in range(fields[8]):
            mean = _mean(entries, known + 2 * axis, summed + 2 * axis, stride, low, high)
            square += (steps_of(values[row, column + axis], scales, column + axis) - mean) ** 2
        distance = np.sqrt(square) / scales[column, 1]
        age = (time - entries[start + (high - 1) * stride]) / plan.ticks_a_unit
        return distance if statistic == DISTANCE else distance / age
    # The rest look for the entry at which a count rises.
    n_counted = _total(entries, summed, stride, low, high)
    if not n_counted:
        return np.nan
    top = entries[summed + (high - 1) * stride]
    bound = top - n_counted if statistic == SINCE_EARLIEST else top - 1
    entry = search(
        entries, summed, stride, high, bound, low if statistic == SINCE_EARLIEST else high
    )
    moment = entries[start + entry * stride]
    if statistic == KNOWN_SINCE:
        return _total(
            entries, known, stride, search(entries, start, stride, high, moment, entry), high
        )
    return (time - moment) / plan.ticks_a_unit


@helper
def _of_partners(
    plan: Plan,
    store: Store,
    feature: int,
    start: int,
    stride: int,
    low: int,
    high: int,
    time: int,
    keys: Integers,
    row: int,
) -> float:
    """Statistics of the distinct keys at the far end of an entity's latest rows."""
    entries, fields = store.entries, plan.features[feature]
    statistic, most, partner = fields[0], plan.spans[fields[2], 3], fields[11]
    low = _at_most(entries, start, stride, low, high, most)
    other_start, other_stride, other_low, other_high = 0, 0, 0, 0
    if statistic == SHARED:
        if keys[row, fields[12]] == MISSING:
            return np.nan
        other_start, other_stride, other_low, other_high = _rows_of(
            plan, store, feature, keys[row, fields[12]], time
        )
        other_low = _at_most(entries, other_start, other_stride, other_low, other_high, most)
    n_found, total = 0, 0
    for entry in range(low, high):
        key = store.keys[entries[start + entry * stride + EVENT], partner]
        if key == MISSING or _holds(store, start, stride, low, entry, partner, key):
            continue
        if statistic == DISTINCT:
            n_found += 1
        elif statistic == SHARED:
            n_found += _holds(
                store, other_start, other_stride, other_low, other_high, fields[13], key
            )
        else:
            at, step, first, stop = _rows_of(plan, store, feature, key, time)
            mean = _mean(entries, at + fields[4], at + fields[5], step, first, stop)
            if mean == mean:
                n_found, total = n_found + 1, total + int(mean * 2.0**16)
    if statistic != PARTNERS_MEAN:
        return n_found
    return total / (n_found * 2.0**16 * plan.scales[fields[7], 1]) + plan.scales[fields[7], 0]


@helper
def _at_most(entries: Integers, start: int, stride: int, low: int, high: int, most: int) -> int:
    """A moment that would take a span past `most` rows is left out, which bounds the work."""
    if high - low <= most:
        return low
    moment = entries[start + (high - most - 1) * stride]
    return search(entries, start, stride, high, moment, high - most)


@helper
def _holds(
    store: Store, start: int, stride: int, low: int, high: int, column: int, key: int
) -> bool:
    for entry in range(low, high):
        if store.keys[store.entries[start + entry * stride + EVENT], column] == key:
            return True
    return False


@helper
def _rows_of(
    plan: Plan, store: Store, feature: int, key: int, time: int
) -> tuple[int, int, int, int]:
    """The start, stride and span of the timeline that a key has in the feature's role `via`."""
    index, span = plan.features[feature, 9], plan.spans[plan.features[feature, 10]]
    line = number_of(store.slots, timeline_key(index, key, 0))
    if line == ABSENT:
        return 0, 0, 0, 0
    start, stride, length = (
        store.timelines[line, START],
        store.timelines[line, STRIDE],
        store.timelines[line, LENGTH],
    )
    high = search(store.entries, start, stride, length, time - span[1], length)
    settle(plan, store, index, line, span[0], high)
    return (
        start,
        stride,
        search(store.entries, start, stride, high, time - span[1] - span[2], 0),
        high,
    )
