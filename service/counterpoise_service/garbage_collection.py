"""The garbage collector's pace, for the processes that this package starts."""

import atexit
import gc

ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


def collect_less_often() -> None:
    """Imports make many objects and little garbage, and walking them slows each start and exit."""
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
