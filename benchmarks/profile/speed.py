"""The profile's speed beside problexity's, and its memory.

uv run python -m benchmarks.profile.speed [measures] [http] [memory] [shapes] [outliers] [cold]
"""

import multiprocessing
import os
import resource
import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.harness import print_row, timed
from counterpoise.neighbors import compile_search
from counterpoise.profile import (
    OutlierSpec,
    ProfileSpec,
    find_outliers,
    measure_complexity,
    profile,
)
from counterpoise.tables import as_table, read_table
from tests.fixtures.server import running_server
from tests.fixtures.tables import rare_table


def frame_of(n_rows, **options):
    X, y = rare_table(n_rows, **options)
    return pl.DataFrame(X).with_columns(target=y)


@cache
def problexity_seconds(n_columns):
    with warnings.catch_warnings(action="ignore"):
        from problexity import ComplexityCalculator
    # On a busy machine, BLAS threads would slow it down.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        return timed(partial(ComplexityCalculator().fit, *rare_table(2_000, n_columns, 0.05)))[0]


def measures():
    print_row("22 measures, 2,000 rows", "problexity, s", "Counterpoise, s", "Ratio")
    for n_columns in (5, 30):
        ours, _ = timed(partial(measure_complexity, *rare_table(2_000, n_columns, 0.05)), 4)
        theirs = problexity_seconds(n_columns)
        print_row(f"{n_columns} columns", theirs, ours, f"{theirs / ours:.0f}x")


def http():
    print_row("Through HTTP, 30 columns", "Seconds", "problexity at 2,000 rows, over that")
    with tempfile.TemporaryDirectory() as folder, running_server(warm_up=False) as server:
        path = Path(folder) / "table.parquet"
        for name, n_rows in (("2,000 rows, first job", 2_000), ("100,000 rows", 100_000)):
            frame_of(n_rows).write_parquet(path)
            work = partial(server.run, "profiles", dataset_id=server.upload(path), target="target")
            seconds, _ = timed(work, 1 if n_rows == 2_000 else 2)
            print_row(name, seconds, f"{problexity_seconds(30) / seconds:.1f}x")


def memory():
    print_row("Library, from a file", "Seconds", "Peak GiB")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.parquet"
        for name, n_categories in (("30 numbers", 0), ("20 numbers, 10 categories, gaps", 10)):
            in_new_process(write_table, path, 1_000_000, n_categories)
            print_row(f"1,000,000 rows, {name}", *in_new_process(profile_file, path))


def shapes():
    rng = np.random.default_rng(0)
    y = rng.choice(8, 100_000, p=[0.42, 0.2, 0.15, 0.13, 0.085, 0.01, 0.004, 0.001])
    codes = rng.geometric(rng.uniform(0.3, 0.7, (8, 30))[y])
    is_rare = rng.random(2_000) < 0.15
    flags = rng.random((2_000, 1_500)) < rng.exponential(0.01, (2, 1_500))[1 * is_rare]
    frames = {
        "100,000 rows, 30 categories, 8 classes": pl.DataFrame(codes)
        .select(pl.all().cast(str) + "a")
        .with_columns(target=y),
        "2,000 rows, 1,500 flags": pl.DataFrame(1 * flags).with_columns(target=is_rare),
    }
    profile(as_table(frame_of(1_000)), ProfileSpec(target="target"))
    print_row("Library", "Seconds")
    for name, frame in frames.items():
        print_row(name, timed(partial(profile, as_table(frame), ProfileSpec(target="target")))[0])


def outliers():
    print_row("Outliers, 30 columns", "5,000 rows, s", "100,000 rows, s")
    tables = [as_table(frame_of(n_rows)) for n_rows in (5_000, 100_000)]
    find_outliers(tables[0], OutlierSpec(target="target"))
    for method in ("ecodb", "forest"):
        spec = OutlierSpec(target="target", method=method)
        print_row(method, *(timed(partial(find_outliers, table, spec))[0] for table in tables))


def cold():
    print_row("First profile in a process, 2,000 rows", "Seconds")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.parquet"
        write_table(path, 2_000)
        os.environ["NUMBA_CACHE_DIR"] = folder
        for name in ("after installing", "every later process"):
            print_row(name, in_new_process(profile_file, path)[0])
        del os.environ["NUMBA_CACHE_DIR"]


def write_table(path, n_rows, n_categories=0):
    frame = frame_of(n_rows)
    for name in frame.columns[:n_categories]:
        level = pl.format("level {}", (pl.col(name) * 2).round().cast(int))
        frame = frame.with_columns(level.alias(name))
    for name in frame.columns[n_categories : 2 * n_categories]:
        frame = frame.with_columns(pl.when(pl.col(name) < 2).then(name))
    frame.write_parquet(path)


def profile_file(path):
    seconds, _ = timed(lambda: profile(read_table(path), ProfileSpec(target="target")))
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def in_new_process(work, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (measures, http, memory, shapes, outliers, cold)}
    compile_search()
    for name in sys.argv[1:] or parts:
        parts[name]()
