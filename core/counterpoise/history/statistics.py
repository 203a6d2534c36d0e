"""The kernel that computes every feature, for one live row as for a whole log."""

import numpy as np

from counterpoise.compiling import helper, kernel
from counterpoise.history.events import MISSING, Integers
from counterpoise.history.numbering import ABSENT, number_of
from counterpoise.history.plan import (
    BASELINE,
    COLUMN,
    END_FEATURE,
    EVENT,
    FAR_END,
    FIRST_FEATURE,
    FIRST_SPAN,
    KNOWN_TOTAL,
    N_AXES,
    OTHER,
    PARTNER,
    PLACE,
    SPAN,
    SQUARE_TOTAL,
    STATISTIC,
    STATISTICS,
    STEP_BITS,
    SUM_TOTAL,
    VIA,
    VIA_SPAN,
    Plan,
)
from counterpoise.history.prefetching import prefetch
from counterpoise.history.spans import (
    BEFORE,
    BLOCK_ROWS,
    FIRST_ENTRY,
    HIGH,
    LAST,
    LOW,
    MOMENT,
    N_BOUNDS,
    N_COMMON,
    ROW,
    STEP,
    find_spans,
    gather,
    group_rows,
)
from counterpoise.history.timelines import (
    LENGTH,
    START,
    STRIDE,
    Store,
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
    places: Integers,
    block: Integers,
    out: Floats,
) -> None:
    """Fill `out` for the rows. `places`, of shape (2, n_rows), and `block` are room to work in."""
    lines, order = places[0], places[1]
    for view in plan.views:
        n_rows = group_rows(store, view, times, keys, lines, order)
        for row in range(len(times) if n_rows < len(times) else 0):
            for feature in range(
                view[FIRST_FEATURE], view[END_FEATURE] if lines[row] == MISSING else 0
            ):
                out[row, plan.features[feature, PLACE]] = np.nan
        for first in range(0, n_rows, BLOCK_ROWS):
            n = min(BLOCK_ROWS, n_rows - first)
            gather(store.timelines, times, lines, order[first : first + n], block)
            for at in range(n):
                for edge in (view[FIRST_FEATURE], view[END_FEATURE] - 1):
                    prefetch(out, block[ROW, at] * out.shape[1] + plan.features[edge, PLACE])
            find_spans(plan, store, view, block, n)
            for number in range(view[FIRST_FEATURE], view[END_FEATURE]):
                _fill(plan, store, number, view[FIRST_SPAN], block, n, keys, values, out)


@helper
def _fill(
    plan: Plan,
    store: Store,
    feature: int,
    first_span: int,
    block: Integers,
    n: int,
    keys: Integers,
    values: Floats,
    out: Floats,
) -> None:
    """One feature of a block's rows."""
    entries, scales, fields = store.entries, plan.scales, plan.features[feature]
    statistic, place, known, summed, column = (
        fields[STATISTIC],
        fields[PLACE],
        fields[KNOWN_TOTAL],
        fields[SUM_TOTAL],
        fields[COLUMN],
    )
    bounds = N_COMMON + N_BOUNDS * (fields[SPAN] - first_span)
    baseline = N_COMMON + N_BOUNDS * (fields[BASELINE] - first_span)
    rows, low, high = block[ROW], block[bounds + LOW], block[bounds + HIGH]
    center, steps = scales[column, 0], scales[column, 1]
    if statistic == COUNT:
        for at in range(n):
            out[np.uint64(rows[at]), place] = high[at] - low[at]
    elif statistic == MEAN:
        for at in range(n):
            count = _span_total(entries, block, bounds, at, known)
            total = _span_total(entries, block, bounds, at, summed)
            out[np.uint64(rows[at]), place] = total / (count * steps) + center
    elif KNOWN <= statistic <= TREND:
        for at in range(n):
            count = _span_total(entries, block, bounds, at, known)
            total = _span_total(entries, block, bounds, at, summed)
            mean = total / count
            if statistic == KNOWN:
                result = float(count)
            elif statistic == SUM:
                result = total / steps + count * center
            elif statistic == TREND:
                before = _span_total(entries, block, baseline, at, summed)
                result = (mean - before / _span_total(entries, block, baseline, at, known)) / steps
            else:
                own = (
                    np.nan
                    if statistic == DEVIATION
                    else steps_of(values[rows[at], column], center, steps)
                )
                if statistic == DIFFERENCE:
                    result = (own - mean) / steps
                elif statistic == RATIO:
                    usual = mean / steps + center
                    result = (own / steps + center) / usual if usual > 0 else np.nan
                else:
                    square = (
                        _span_total(entries, block, bounds, at, fields[SQUARE_TOTAL])
                        / count
                        * 2.0**STEP_BITS
                    )
                    spread = np.sqrt(max(square - mean * mean, 0.0)) if count > 1 else np.nan
                    result = (
                        spread / steps
                        if statistic == DEVIATION
                        else (own - mean) / (spread + LEAST_DEVIATION)
                    )
            out[rows[at], place] = result
    elif statistic < DISTINCT:
        for at in range(n):
            out[rows[at], place] = (
                _of_entries(plan, store, feature, block, bounds, baseline, at, values)
                if high[at] > low[at]
                else (0.0 if statistic == PACE else np.nan)
            )
    else:
        for at in range(n):
            start, stride, time = block[FIRST_ENTRY, at], block[STEP, at], block[MOMENT, at]
            out[rows[at], place] = _of_partners(
                plan, store, feature, start, stride, low[at], high[at], time, keys, rows[at]
            )


@helper
def _span_total(entries: Integers, block: Integers, bounds: int, at: int, total: int) -> int:
    last, before = block[bounds + LAST, at] + total, block[bounds + BEFORE, at] + total
    return entries[np.uint64(last)] - entries[np.uint64(before)]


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
def _of_entries(
    plan: Plan,
    store: Store,
    feature: int,
    block: Integers,
    bounds: int,
    base: int,
    at: int,
    values: Floats,
) -> float:
    """The statistics that are no sums, of a span that is not empty."""
    entries, scales, fields = store.entries, plan.scales, plan.features[feature]
    statistic, span, baseline, column = (
        fields[STATISTIC],
        fields[SPAN],
        fields[BASELINE],
        fields[COLUMN],
    )
    start, stride, time, row = (
        block[FIRST_ENTRY, at],
        block[STEP, at],
        block[MOMENT, at],
        block[ROW, at],
    )
    low, high = block[bounds + LOW, at], block[bounds + HIGH, at]
    known, summed = start + fields[KNOWN_TOTAL], start + fields[SUM_TOTAL]
    if statistic == PACE:
        expected = (block[base + HIGH, at] - block[base + LOW, at]) * (
            plan.spans[span, 2] / plan.spans[baseline, 2]
        )
        return (high - low) / expected if expected > 0 else np.nan
    if statistic == LAG:
        is_there = high - low >= plan.spans[span, 3]
        return store.cells[entries[start + low * stride + EVENT], column] if is_there else np.nan
    if statistic == AGE:
        return (time - entries[start + low * stride]) / plan.ticks_a_unit
    if statistic in (DISTANCE, SPEED):
        square = 0.0
        for axis in range(fields[N_AXES]):
            mean = _mean(entries, known + 2 * axis, summed + 2 * axis, stride, low, high)
            square += (
                steps_of(values[row, column + axis], scales[column + axis, 0], scales[column, 1])
                - mean
            ) ** 2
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
    statistic, most, partner = fields[STATISTIC], plan.spans[fields[SPAN], 3], fields[PARTNER]
    low = _at_most(entries, start, stride, low, high, most)
    other_start, other_stride, other_low, other_high = 0, 0, 0, 0
    if statistic == SHARED:
        if keys[row, fields[OTHER]] == MISSING:
            return np.nan
        other_start, other_stride, other_low, other_high = _rows_of(
            plan, store, feature, keys[row, fields[OTHER]], time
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
                store, other_start, other_stride, other_low, other_high, fields[FAR_END], key
            )
        else:
            at, step, first, stop = _rows_of(plan, store, feature, key, time)
            mean = _mean(
                entries, at + fields[KNOWN_TOTAL], at + fields[SUM_TOTAL], step, first, stop
            )
            if mean == mean:
                n_found, total = n_found + 1, total + int(mean * 2.0**16)
    if statistic != PARTNERS_MEAN:
        return n_found
    return (
        total / (n_found * 2.0**16 * plan.scales[fields[COLUMN], 1])
        + plan.scales[fields[COLUMN], 0]
    )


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
    index, span = plan.features[feature, VIA], plan.spans[plan.features[feature, VIA_SPAN]]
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
