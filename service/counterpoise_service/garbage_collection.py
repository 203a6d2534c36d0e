"""The garbage collector's pace, for the processes that this package starts."""

import atexit
import gc

# The allocations between two collections. A start makes about half a million.
WHILE_STARTING, WHILE_WORKING = 1_000_000, 20_000


def begin_start() -> None:
    """Imports make many objects and little garbage, and walking them slows each start and exit."""
    gc.set_threshold(WHILE_STARTING)
    atexit.register(gc.freeze)


def end_start() -> None:
    """Collect from now on, but never walk what the start has made."""
    if gc.get_threshold()[0] == WHILE_STARTING:
        gc.freeze()
        gc.set_threshold(WHILE_WORKING)
