"""What the service and the command line add to the library's time.

uv run python -m benchmarks.service
"""

import subprocess
import tempfile
import time
from pathlib import Path

import polars as pl
import psutil

from benchmarks.harness import print_row, rare_table, timed
from benchmarks.server import COMMAND, environment, running_server
from counterpoise.resampling import resample
from counterpoise.sampling import ResampleSpec
from counterpoise.tables import read_table


def write_table(path, n_rows, rare_share):
    X, y = rare_table(n_rows, rare_share=rare_share)
    pl.DataFrame(X).with_columns(target=y).write_csv(path)
    return path


def wait_until_warm(server):
    """Until the server and its child have stopped using the processor."""
    family = [parent := psutil.Process(server.process.pid), *parent.children(recursive=True)]
    before = -1.0
    while (used := sum(process.cpu_times().user for process in family)) - before > 0.05:
        before = used
        time.sleep(1)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small = write_table(folder / "small.csv", 1_000, 0.1)
        large = write_table(folder / "large.csv", 100_000, 0.01)

        def command(*arguments):
            settings = environment(data_dir=folder / "store")
            subprocess.run([*COMMAND, *arguments], env=settings, check=True, stdout=subprocess.PIPE)

        print_row("`--help`", timed(lambda: command("--help"), 3)[0])
        print_row("`train`, 1,000 rows", timed(lambda: command("train", small, "-t", "target"))[0])
        print_row("`predict`, 1,000 rows", timed(lambda: command("predict", "small", small))[0])

        start = time.perf_counter()
        with running_server() as server:
            print_row("A ready server, on a new database", time.perf_counter() - start)
            wait_until_warm(server)
            body = {"dataset_id": server.upload(small), "target": "target"}
            seconds, model = timed(lambda: server.run("models", **body))
            print_row("A first model, 1,000 rows: HTTP, library", seconds, model["seconds"])
            seconds, body["dataset_id"] = timed(lambda: server.upload(large))
            library, table = timed(lambda: read_table(large))
            print_row("An upload, 100,000 rows: HTTP, library", seconds, library)
            seconds = timed(lambda: server.run("resamplings", **body), 3)[0]
            library = timed(lambda: resample(table, ResampleSpec(target="target")), 3)[0]
            print_row("SMOTE, 100,000 rows: HTTP, library", seconds, library)


if __name__ == "__main__":
    main()
