"""The kernel that computes every feature, for one live row as for a whole log."""

import numpy as np

from counterpoise.compiling import helper, kernel
from counterpoise.history import statistics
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
    NONE,
    OTHER,
    PARTNER,
    PLACE,
    SOURCE,
    SPAN,
    SQUARE_TOTAL,
    STATISTIC,
    STEP_BITS,
    SUM_TOTAL,
    VIA,
    VIA_SPAN,
    FeaturePlan,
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
    Timelines,
    search,
    steps_of,
    timeline_key,
    update_totals,
)
from counterpoise.types import Floats

# Added to a deviation before dividing by it: a 64th of the column's spread.
LEAST_DEVIATION = 2.0 ** (STEP_BITS - 6)


@kernel
def compute(
    plan: FeaturePlan,
    store: Timelines,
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
    plan: FeaturePlan,
    store: Timelines,
    feature: int,
    first_span: int,
    block: Integers,
    n: int,
    keys: Integers,
    values: Floats,
    out: Floats,
) -> None:
    """One feature of a block's rows."""
    fields = plan.features[feature]
    statistic, place = fields[STATISTIC], fields[PLACE]
    bounds = N_COMMON + N_BOUNDS * (fields[SPAN] - first_span)
    baseline = N_COMMON + N_BOUNDS * (fields[BASELINE] - first_span)
    rows, low, high = block[ROW], block[bounds + LOW], block[bounds + HIGH]
    # The two commonest statistics have loops without a branch.
    if statistic == statistics.COUNT:
        for at in range(n):
            out[np.uint64(rows[at]), place] = high[at] - low[at]
    elif statistic == statistics.MEAN:
        known, summed = fields[KNOWN_TOTAL], fields[SUM_TOTAL]
        center, steps = plan.scales[fields[COLUMN], 0], plan.scales[fields[COLUMN], 1]
        for at in range(n):
            count = _span_total(store.entries, block, bounds, at, known)
            total = _span_total(store.entries, block, bounds, at, summed)
            out[np.uint64(rows[at]), place] = total / (count * steps) + center
    elif fields[SOURCE] == statistics.FROM_TOTALS:
        _from_totals(plan, store.entries, feature, block, bounds, baseline, n, values, out)
    elif fields[SOURCE] == statistics.FROM_ROWS:
        for at in range(n):
            out[rows[at], place] = (
                _from_rows(plan, store, feature, block, bounds, baseline, at, values)
                if high[at] > low[at]
                else (0.0 if statistic == statistics.PACE else np.nan)
            )
    else:
        for at in range(n):
            start, stride, time = block[FIRST_ENTRY, at], block[STEP, at], block[MOMENT, at]
            out[rows[at], place] = _from_partners(
                plan, store, feature, start, stride, low[at], high[at], time, keys, rows[at]
            )


@helper
def _from_totals(
    plan: FeaturePlan,
    entries: Integers,
    feature: int,
    block: Integers,
    bounds: int,
    baseline: int,
    n: int,
    values: Floats,
    out: Floats,
) -> None:
    """The statistics of a span's count, sum and sum of squares, which are in whole steps."""
    fields, rows = plan.features[feature], block[ROW]
    statistic, place, column = fields[STATISTIC], fields[PLACE], fields[COLUMN]
    known, summed, squared = fields[KNOWN_TOTAL], fields[SUM_TOTAL], fields[SQUARE_TOTAL]
    center, steps = plan.scales[column, 0], plan.scales[column, 1]
    for at in range(n):
        count = _span_total(entries, block, bounds, at, known)
        total = _span_total(entries, block, bounds, at, summed)
        mean, spread = total / count, np.nan
        if squared != NONE and count > 1:
            square = _span_total(entries, block, bounds, at, squared) / count * 2.0**STEP_BITS
            spread = np.sqrt(max(square - mean * mean, 0.0))
        if statistic == statistics.SUM:
            result = total / steps + count * center
        elif statistic == statistics.DEVIATION:
            result = spread / steps
        elif statistic == statistics.TREND:
            before = _span_total(entries, block, baseline, at, summed)
            result = (mean - before / _span_total(entries, block, baseline, at, known)) / steps
        else:
            own = steps_of(values[rows[at], column], center, steps)
            if statistic == statistics.DIFFERENCE:
                result = (own - mean) / steps
            elif statistic == statistics.RATIO:
                usual = mean / steps + center
                result = (own / steps + center) / usual if usual > 0 else np.nan
            else:
                result = (own - mean) / (spread + LEAST_DEVIATION)
        out[rows[at], place] = result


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
def _cell(store: Timelines, start: int, stride: int, entry: int, column: int) -> float:
    """The value that one entry of a timeline has in a column, or NaN."""
    return store.cells[store.entries[start + entry * stride + EVENT], column]


@helper
def _mean(entries: Integers, known: int, summed: int, stride: int, low: int, high: int) -> float:
    """In steps; NaN if no cell is known."""
    return _total(entries, summed, stride, low, high) / _total(entries, known, stride, low, high)


@helper
def _from_rows(
    plan: FeaturePlan,
    store: Timelines,
    feature: int,
    block: Integers,
    bounds: int,
    base: int,
    at: int,
    values: Floats,
) -> float:
    """The statistics of single rows. The span is the entries `low` up to `high`, and has some."""
    entries, scales, fields = store.entries, plan.scales, plan.features[feature]
    statistic, column = fields[STATISTIC], fields[COLUMN]
    span, baseline = fields[SPAN], fields[BASELINE]
    start, stride = block[FIRST_ENTRY, at], block[STEP, at]
    time, row = block[MOMENT, at], block[ROW, at]
    low, high = block[bounds + LOW, at], block[bounds + HIGH, at]
    known, summed = start + fields[KNOWN_TOTAL], start + fields[SUM_TOTAL]
    if statistic == statistics.PACE:
        expected = (block[base + HIGH, at] - block[base + LOW, at]) * (
            plan.spans[span, 2] / plan.spans[baseline, 2]
        )
        return (high - low) / expected if expected > 0 else np.nan
    if statistic == statistics.LAG:
        is_there = high - low >= plan.spans[span, 3]
        return _cell(store, start, stride, low, column) if is_there else np.nan
    if statistic == statistics.AGE:
        return (time - entries[start + low * stride]) / plan.ticks_a_unit
    if statistic in (statistics.DISTANCE, statistics.SPEED):
        square = 0.0
        for axis in range(fields[N_AXES]):
            mean = _mean(entries, known + 2 * axis, summed + 2 * axis, stride, low, high)
            square += (
                steps_of(values[row, column + axis], scales[column + axis, 0], scales[column, 1])
                - mean
            ) ** 2
        distance = np.sqrt(square) / scales[column, 1]
        age = (time - entries[start + (high - 1) * stride]) / plan.ticks_a_unit
        return distance if statistic == statistics.DISTANCE else distance / age
    # The rest look for the entry at which a count rises.
    n_counted = _total(entries, summed, stride, low, high)
    if not n_counted:
        return np.nan
    top = entries[summed + (high - 1) * stride]
    bound = top - n_counted if statistic == statistics.SINCE_EARLIEST else top - 1
    entry = search(
        entries,
        summed,
        stride,
        high,
        bound,
        low if statistic == statistics.SINCE_EARLIEST else high,
    )
    moment = entries[start + entry * stride]
    if statistic == statistics.KNOWN_SINCE:
        return _total(
            entries, known, stride, search(entries, start, stride, high, moment, entry), high
        )
    return (time - moment) / plan.ticks_a_unit


@helper
def _from_partners(
    plan: FeaturePlan,
    store: Timelines,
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
    if statistic == statistics.SHARED:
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
        if statistic == statistics.DISTINCT:
            n_found += 1
        elif statistic == statistics.SHARED:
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
    if statistic != statistics.PARTNERS_MEAN:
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
    store: Timelines, start: int, stride: int, low: int, high: int, column: int, key: int
) -> bool:
    for entry in range(low, high):
        if store.keys[store.entries[start + entry * stride + EVENT], column] == key:
            return True
    return False


@helper
def _rows_of(
    plan: FeaturePlan, store: Timelines, feature: int, key: int, time: int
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
    update_totals(plan, store, index, line, span[0], high)
    return (
        start,
        stride,
        search(store.entries, start, stride, high, time - span[1] - span[2], 0),
        high,
    )
