"""What the benchmarks share: timing and printing."""

import time

from tests.fixtures.tables import rare_table


def timed(work, repeats=1):
    """The least seconds that `work()` took, and its last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def print_row(*cells):
    """Print one row of a Markdown table, so that results paste into the docs."""
    shown = (f"{cell:,.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(shown) + " |", flush=True)


def warm_up_training():
    """Load the libraries and compiled kernels, as a server's worker does before its first job."""
    from counterpoise import train

    X, y = rare_table(200, 5, rare_share=0.2)
    train({"target": y} | {f"x{at}": values for at, values in enumerate(X.T)}, "target")
