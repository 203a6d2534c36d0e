"""Each entity's events in the order of time, with running totals.

All timelines lie in one array of entries. The sum over any span is the difference of two totals,
so a feature costs the same however long the timeline is. Totals are brought up to date only as far
as they are read: a label that arrives when it is due moves few of them.
"""

from typing import NamedTuple

import numpy as np

from counterpoise.compiling import helper, kernel
from counterpoise.history.events import MISSING, Integers
from counterpoise.history.numbering import ABSENT, mix_bits, number_of
from counterpoise.history.plan import (
    EVENT,
    FIRST_TOTAL,
    NONE,
    STEP_BITS,
    TIME,
    FeaturePlan,
)
from counterpoise.history.prefetching import AHEAD, prefetch
from counterpoise.history.statistics import IN_CLASS, IN_OTHER_CLASS, KNOWN_CELLS, VALUES
from counterpoise.types import Floats

# What is kept of a timeline. `SUMMED` and the column after it count the entries whose totals of
# numbers and of labels hold. `SCRATCH` and `PLACED` are 0 between calls.
N_FIELDS = 8
START, STRIDE, ROOM, LENGTH, SUMMED, LABELS_SUMMED, SCRATCH, PLACED = range(N_FIELDS)
# Far values are clipped, so that sums of millions of them, or of their squares, stay in 64 bits.
MAX_STEPS, MAX_SQUARED_STEPS = 2.0**40, 2**30


class Timelines(NamedTuple):
    """`slots` numbers the timelines by key. `keys` and `cells` have a row for each event, and the
    label is its last cell."""

    slots: Integers
    timelines: Integers
    entries: Integers
    keys: Integers
    cells: Floats


@helper
def timeline_key(index: int, first: int, second: int) -> int:
    if first == MISSING or second == MISSING:
        return MISSING
    return mix_bits(mix_bits(first) + index + 1) ^ second


@helper
def row_key(index: int, keys: Integers, row: int, first: int, second: int) -> int:
    return timeline_key(
        index, 0 if first == NONE else keys[row, first], 0 if second == NONE else keys[row, second]
    )


@helper
def prefetch_timeline(timelines: Integers, lines: Integers, row: int) -> None:
    line = lines[min(max(row, 0), len(lines) - 1)]
    prefetch(timelines, line * N_FIELDS)
    prefetch(timelines, line * N_FIELDS + N_FIELDS - 1)


@helper
def search(entries: Integers, at: int, stride: int, length: int, bound: int, hint: int) -> int:
    """How many of the rising values from `at` are at most `bound`, galloping from a guess."""
    low, high, step = hint, hint, 1
    while high < length and entries[at + high * stride] <= bound:
        low, high, step = high + 1, min(high + step, length), 2 * step
    while low > 0 and entries[at + (low - 1) * stride] > bound:
        low, high, step = max(low - step, 0), low - 1, 2 * step
    while low < high:
        middle = (low + high) >> 1
        if entries[at + middle * stride] <= bound:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def steps_of(value: float, center: float, steps: float) -> float:
    rounded = np.rint((value - center) * steps)
    return min(max(rounded, -MAX_STEPS), MAX_STEPS) if value == value else np.nan


@helper
def update_totals(
    plan: FeaturePlan, store: Timelines, index: int, line: int, of_labels: int, stop: int
) -> None:
    """Make the totals of a timeline's first `stop` entries hold."""
    timelines, entries, cells = store.timelines, store.entries, store.cells
    start, stride = timelines[line, START], timelines[line, STRIDE]
    first = timelines[line, SUMMED + of_labels]
    for total in range(plan.indexes[index, 2 + of_labels], plan.indexes[index, 3 + of_labels]):
        column, kind, code = plan.totals[total, 0], plan.totals[total, 1], plan.totals[total, 2]
        center, steps = plan.scales[column, 0], plan.scales[column, 1]
        place = FIRST_TOTAL + total - plan.indexes[index, 2]
        running = entries[start + (first - 1) * stride + place] if first else 0
        for at in range(start + first * stride, start + stop * stride, stride):
            value = cells[np.uint64(entries[np.uint64(at + EVENT)]), column]
            running += _term(value, kind, code, center, steps)
            entries[np.uint64(at + place)] = running
    timelines[line, SUMMED + of_labels] = max(first, stop)


@helper
def _term(value: float, kind: int, code: int, center: float, steps: float) -> int:
    if kind == KNOWN_CELLS:
        return int(value == value)
    if kind == IN_CLASS:
        return int(value == code)
    if kind == IN_OTHER_CLASS:
        return int(value == value and value != code)
    whole = int(steps_of(value, center, steps)) if value == value else 0
    return whole if kind == VALUES else min(abs(whole), MAX_SQUARED_STEPS) ** 2 >> STEP_BITS


@kernel
def timeline_keys(indexes: Integers, keys: Integers, out: Integers) -> None:
    for index in range(len(indexes)):
        for row in range(len(keys)):
            out[index, row] = row_key(index, keys, row, indexes[index, 0], indexes[index, 1])


@kernel
def count_arrivals(indexes: Integers, timelines: Integers, lines: Integers) -> int:
    """Count each timeline's new events, and return the entries that moving them may take."""
    needed = 0
    for index in range(len(lines)):
        stride = FIRST_TOTAL + indexes[index, 4] - indexes[index, 2]
        for row, line in enumerate(lines[index]):
            prefetch_timeline(timelines, lines[index], row + AHEAD)
            if line != ABSENT:
                timelines[line, STRIDE] = stride
                needed -= _room_to_move(timelines, line) * stride
                timelines[line, SCRATCH] += 1
                needed += _room_to_move(timelines, line) * stride
    return needed


@helper
def _room_to_move(timelines: Integers, line: int) -> int:
    length, room = timelines[line, LENGTH] + timelines[line, SCRATCH], timelines[line, ROOM]
    return 0 if length <= room else max(length, 2 * room)


@kernel
def insert(store: Timelines, lines: Integers, times: Integers, first_event: int, used: int) -> None:
    """Merge counted events, which are in the order of time, into their timelines from the end."""
    for index in range(len(lines)):
        for place, arrival in enumerate(lines[index]):
            prefetch_timeline(store.timelines, lines[index], place + AHEAD)
            if arrival != ABSENT:
                used = _make_room(store.timelines, store.entries, arrival, used)
        for row in range(len(times) - 1, -1, -1):
            prefetch_timeline(store.timelines, lines[index], row - 2 * AHEAD)
            soon = lines[index, max(row - AHEAD, 0)]
            if soon != ABSENT:
                fields = store.timelines[soon]
                prefetch(
                    store.entries,
                    fields[START] + (fields[LENGTH] + fields[SCRATCH] - 1) * fields[STRIDE],
                )
            line = lines[index, row]
            if line != ABSENT:
                _merge(store.timelines, store.entries, line, times[row], first_event + row)


@helper
def _make_room(timelines: Integers, entries: Integers, line: int, used: int) -> int:
    room, stride = _room_to_move(timelines, line), timelines[line, STRIDE]
    if room:
        for at in range(timelines[line, LENGTH] * stride):
            entries[used + at] = entries[timelines[line, START] + at]
        timelines[line, START], timelines[line, ROOM] = used, room
    return used + room * stride


@helper
def _merge(timelines: Integers, entries: Integers, line: int, time: int, event: int) -> None:
    """Until a timeline's last arrival, its length counts only the entries that have not moved."""
    stride, n_new = timelines[line, STRIDE], timelines[line, SCRATCH]
    old = timelines[line, START] + (timelines[line, LENGTH] - 1) * stride
    while timelines[line, LENGTH] > 0 and entries[old + TIME] > time:
        entries[old + n_new * stride + TIME] = entries[old + TIME]
        entries[old + n_new * stride + EVENT] = entries[old + EVENT]
        timelines[line, LENGTH] -= 1
        timelines[line, PLACED] += 1
        old -= stride
    entries[old + n_new * stride + TIME] = time
    entries[old + n_new * stride + EVENT] = event
    timelines[line, SCRATCH] -= 1
    timelines[line, PLACED] += 1
    if n_new == 1:
        _invalidate_totals(timelines, line, timelines[line, LENGTH])
        timelines[line, LENGTH] += timelines[line, PLACED]
        timelines[line, PLACED] = 0


@helper
def _invalidate_totals(timelines: Integers, line: int, entry: int) -> None:
    timelines[line, SUMMED] = min(timelines[line, SUMMED], entry)
    timelines[line, LABELS_SUMMED] = min(timelines[line, LABELS_SUMMED], entry)


@kernel
def withdraw(store: Timelines, lines: Integers, times: Integers, first_event: int) -> None:
    """Undo the latest `insert`."""
    timelines, entries = store.timelines, store.entries
    for index in range(len(lines)):
        for row in range(len(times)):
            line = lines[index, row]
            if line == ABSENT or timelines[line, SCRATCH]:
                continue
            start, stride, length = (
                timelines[line, START],
                timelines[line, STRIDE],
                timelines[line, LENGTH],
            )
            kept = search(entries, start, stride, length, times[row] - 1, length)
            _invalidate_totals(timelines, line, kept)
            for old in range(start + kept * stride, start + length * stride, stride):
                if entries[old + EVENT] < first_event:
                    new = start + kept * stride
                    entries[new + TIME], entries[new + EVENT] = (
                        entries[old + TIME],
                        entries[old + EVENT],
                    )
                    kept += 1
            timelines[line, LENGTH], timelines[line, SCRATCH] = kept, 1
        for line in lines[index]:
            if line != ABSENT:
                timelines[line, SCRATCH] = 0


@kernel
def relabel(
    indexes: Integers, store: Timelines, times: Integers, events: Integers, labels: Floats
) -> None:
    timelines = store.timelines
    for row in range(len(events)):
        event = events[row]
        store.cells[event, -1] = labels[row]
        for index in range(len(indexes)):
            key = row_key(index, store.keys, event, indexes[index, 0], indexes[index, 1])
            line = number_of(store.slots, key)
            if line != ABSENT:
                start, stride = timelines[line, START], timelines[line, STRIDE]
                summed = timelines[line, LABELS_SUMMED]
                timelines[line, LABELS_SUMMED] = search(
                    store.entries, start, stride, summed, times[event] - 1, summed
                )
