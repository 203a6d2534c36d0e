"""`counterpoise predict` from file to file, beside a pandas and LightGBM script. Start-up counts.

uv run python -m benchmarks.serving.files FOLDER [--rows N] [--formats csv parquet] [--alone]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import print_row
from benchmarks.serving import cases
from tests.fixtures.server import COMMAND, environment
from tests.fixtures.tables import rare_table

SCRIPT = """
import sys, lightgbm, pandas as pd
model, source, output = sys.argv[1:]
is_csv = source.endswith(".csv")
rows = pd.read_csv(source) if is_csv else pd.read_parquet(source)
p = lightgbm.Booster(model_file=model).predict(rows)
scores = pd.DataFrame({"label": (p >= 0.5).astype(int), "probability_1": p})
scores.to_csv(output, index=False) if is_csv else scores.to_parquet(output)
"""
# A child's peak memory starts from its parent's, so a small process stands between.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
BLOCK_ROWS = 250_000


def source_file(folder, n_rows, format):
    """One block of distinct rows, over and over."""
    if not (path := folder / f"rows-{n_rows}.{format}").exists():
        X = rare_table(BLOCK_ROWS, rare_share=0.03)[0].round(4)
        block = pl.DataFrame(X, schema=[f"x{at}" for at in range(X.shape[1])])
        n_blocks, partial = n_rows // BLOCK_ROWS, folder / "partial"
        if format == "csv":
            lines = block.write_csv(include_header=False).encode()
            with partial.open("wb") as file:
                file.writelines([block.clear().write_csv().encode(), *[lines] * n_blocks])
        else:
            pl.concat([block.lazy()] * n_blocks).sink_parquet(partial, compression="snappy")
        partial.rename(path)
    return path


def run(command, env):
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", PEAK, *command], env=env, check=True, stdout=subprocess.PIPE
    )
    return time.perf_counter() - start, f"{int(done.stdout.split()[-1]) / 1024:,.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the model and the rows are kept")
    parser.add_argument("--rows", type=int, default=10_000_000, help="a multiple of 250,000")
    parser.add_argument("--formats", nargs="+", default=["csv", "parquet"])
    parser.add_argument("--alone", action="store_true", help="leave the pandas script out")
    given = parser.parse_args()
    place = cases.prepare(given.folder, "equal")
    print_row("Rows", "Format", "Program", "Seconds", "Peak MiB")
    with tempfile.TemporaryDirectory(dir=given.folder) as scratch:
        env = environment(data_dir=scratch)
        run([*COMMAND, "models", "import", place / "ours.model", "--name", "equal"], env)
        for format in given.formats:
            source = source_file(given.folder, given.rows, format)
            ours, theirs = Path(scratch, f"ours.{format}"), Path(scratch, f"theirs.{format}")
            figures = run([*COMMAND, "predict", "equal", source, "-o", ours], env)
            print_row(f"{given.rows:,}", format, "Counterpoise", *figures)
            if not given.alone:
                command = [sys.executable, "-c", SCRIPT, place / "model.bst", source, theirs]
                print_row(
                    f"{given.rows:,}", format, "pandas and LightGBM", *run(command, os.environ)
                )
                read = pl.read_csv if format == "csv" else pl.read_parquet
                found, expected = (read(path)["probability_1"] for path in (ours, theirs))
                np.testing.assert_allclose(found, expected, atol=1e-6)


if __name__ == "__main__":
    main()
