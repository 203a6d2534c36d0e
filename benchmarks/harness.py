"""What the benchmarks share: generated tables, timing and printing."""

import time

import numpy as np


def rare_table(n_rows, n_columns=30, rare_share=0.01, seed=0):
    """Two overlapping classes of several clusters each, as (X, y) with 1 the rare class."""
    from sklearn.datasets import make_classification

    X, y = make_classification(
        n_rows,
        n_columns,
        n_informative=min(10, n_columns),
        n_redundant=0,
        weights=[1 - rare_share],
        flip_y=0,
        random_state=seed,
    )
    return X, y.astype(np.intp)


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
