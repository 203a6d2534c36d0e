"""Find, for a block of rows, the entries of their timelines that each span covers.

Rows are taken timeline by timeline, so that a search starts where the one before it ended, and a
block at a time, so that each step is a short loop whose loads can overlap.
"""

import numpy as np

from counterpoise.compiling import helper
from counterpoise.history.events import MISSING, Integers
from counterpoise.history.numbering import ABSENT, number_all
from counterpoise.history.plan import (
    END_SPAN,
    EVENT,
    FIRST_KEY,
    FIRST_SPAN,
    INDEX,
    SECOND_KEY,
    FeaturePlan,
)
from counterpoise.history.prefetching import AHEAD, prefetch
from counterpoise.history.timelines import (
    LENGTH,
    PLACED,
    SCRATCH,
    START,
    STRIDE,
    SUMMED,
    Timelines,
    prefetch_timeline,
    row_key,
    search,
    update_totals,
)

BLOCK_ROWS = 256
# A block has a column for each row. These are its first lines; then come `N_BOUNDS` for each span.
N_COMMON = 7
ROW, MOMENT, LINE, FIRST_ENTRY, N_ENTRIES, STEP, END = range(N_COMMON)
# A span is the entries from `LOW` up to `HIGH`. `BEFORE` and `LAST` are the places of the entry
# before it and of its last one, or else 0, where an entry of zeros lies.
N_BOUNDS = 4
LOW, HIGH, BEFORE, LAST = range(N_BOUNDS)


@helper
def group_rows(
    store: Timelines,
    view: Integers,
    times: Integers,
    keys: Integers,
    lines: Integers,
    order: Integers,
) -> int:
    """A counting sort by timeline. Rows with no time or key are left out; the rest are counted."""
    timelines, n_placed = store.timelines, 0
    for row in range(len(times)):
        key = row_key(view[INDEX], keys, row, view[FIRST_KEY], view[SECOND_KEY])
        lines[row] = MISSING if times[row] == MISSING else key
    number_all(store.slots, lines)
    for line in lines:
        if line >= 0:
            timelines[line, SCRATCH] += 1
    for row in range(len(times)):
        prefetch_timeline(timelines, lines, row + AHEAD)
        own = lines[row]
        if own == ABSENT:
            order[n_placed] = row
            n_placed += 1
        elif own != MISSING:
            if timelines[own, SCRATCH]:
                timelines[own, PLACED] = n_placed
                n_placed += timelines[own, SCRATCH]
                timelines[own, SCRATCH] = 0
            order[timelines[own, PLACED]] = row
            timelines[own, PLACED] += 1
    return n_placed


@helper
def gather(
    timelines: Integers, times: Integers, lines: Integers, rows: Integers, block: Integers
) -> None:
    for at in range(len(rows)):
        block[ROW, at], block[MOMENT, at], block[LINE, at] = (
            rows[at],
            times[rows[at]],
            lines[rows[at]],
        )
    for at in range(len(rows)):
        line = block[LINE, at]
        if line == ABSENT:
            block[FIRST_ENTRY, at], block[N_ENTRIES, at], block[STEP, at] = 0, 0, 0
        else:
            block[FIRST_ENTRY, at], block[STEP, at] = (
                timelines[line, START],
                timelines[line, STRIDE],
            )
            block[N_ENTRIES, at], timelines[line, PLACED] = timelines[line, LENGTH], 0


@helper
def find_spans(
    plan: FeaturePlan, store: Timelines, view: Integers, block: Integers, n: int
) -> None:
    spans, entries = plan.spans, store.entries
    for span in range(view[FIRST_SPAN], view[END_SPAN]):
        of_labels, age, width = spans[span, 0], spans[span, 1], spans[span, 2]
        bounds = N_COMMON + N_BOUNDS * (span - view[FIRST_SPAN])
        is_new_end = span == view[FIRST_SPAN] or of_labels != spans[span - 1, 0]
        if is_new_end:
            _count_older(entries, block, n, age, block[END])
            _update_run_totals(plan, store, view[INDEX], of_labels, block, n)
        _count_older(entries, block, n, age + width, block[bounds + LOW])
        _narrow(entries, block, n, bounds, spans[span, 3], spans[span, 4])


@helper
def _count_older(entries: Integers, block: Integers, n: int, age: int, counts: Integers) -> None:
    """How many entries of each row's timeline have at least this age."""
    count = 0
    for at in range(n):
        start, length, stride = block[FIRST_ENTRY, at], block[N_ENTRIES, at], block[STEP, at]
        bound, n_passed = block[MOMENT, at] - age, 4
        if (
            at == 0
            or block[LINE, at] != block[LINE, at - 1]
            or block[MOMENT, at] < block[MOMENT, at - 1]
        ):
            count = length if length > 16 else 0
        if count < length:
            # Nearly always the count moves by less than four, which this finds without a branch.
            n_passed = 0
            for ahead in range(4):
                place = np.uint64(start + min(count + ahead, length - 1) * stride)
                n_passed += entries[place] <= bound
            count = min(count + n_passed, length)
        if n_passed == 4:
            count = search(entries, start, stride, length, bound, count)
        counts[at] = count


@helper
def _update_run_totals(
    plan: FeaturePlan, store: Timelines, index: int, of_labels: int, block: Integers, n: int
) -> None:
    # Each new entry's cells lie anywhere, and a short timeline has too few to wait for together.
    for place in range(n):
        if (
            block[END, place] > 0
            and store.timelines[block[LINE, place], SUMMED + of_labels] < block[END, place]
        ):
            entry = block[FIRST_ENTRY, place] + (block[END, place] - 1) * block[STEP, place]
            prefetch(store.cells, store.entries[entry + EVENT] * store.cells.shape[1])
    stop = 0
    for at in range(n):
        line, stop = block[LINE, at], max(stop, block[END, at])
        if at + 1 == n or line != block[LINE, at + 1]:
            if stop > 0 and stop > store.timelines[line, SUMMED + of_labels]:
                update_totals(plan, store, index, line, of_labels, stop)
            stop = 0


@helper
def _narrow(entries: Integers, block: Integers, n: int, bounds: int, last: int, first: int) -> None:
    """From a window to its last or first so many rows, and to the places of its totals."""
    for at in range(n):
        start, stride = block[FIRST_ENTRY, at], block[STEP, at]
        low, high = block[bounds + LOW, at], block[END, at]
        if 0 < last < high - low:
            moment = entries[start + (high - last) * stride]
            low = search(entries, start, stride, high, moment - 1, high - last)
        if 0 < first < high - low:
            moment = entries[start + (low + first - 1) * stride]
            high = search(entries, start, stride, high, moment, low + first)
        block[bounds + LOW, at], block[bounds + HIGH, at] = low, high
        block[bounds + BEFORE, at] = (start + (low - 1) * stride) * (low > 0)
        block[bounds + LAST, at] = (start + (high - 1) * stride) * (high > 0)
