"""Speed and memory of reading and encoding, beside pandas and scikit-learn.

uv run python -m benchmarks.tables DATA_FOLDER [PART ...] [--gigabytes 2]
"""

import argparse
import io
import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import print_row, timed
from counterpoise.tables import Encoder, as_table, open_cells, open_table, read_cells, read_table


def generated(n_rows, n_categories=0):
    """30 columns: numbers with six decimals, then `n_categories` columns of words."""
    rng = np.random.default_rng(0)
    words = np.array([f"kind {number}" for number in range(20)])
    numbers = {f"x{at}": rng.normal(size=n_rows).round(6) for at in range(30 - n_categories)}
    kinds = {f"c{at}": rng.choice(words, n_rows) for at in range(n_categories)}
    return pl.DataFrame(numbers | kinds)


def small(arguments):
    import pandas as pd

    print_row("File", "First read, ms", "Later reads, ms", "pandas, ms")
    for path in sorted((arguments.data / "raw").glob("*.csv")):
        first, _ = timed(lambda path=path: read_table(path))
        ours, _ = timed(lambda path=path: read_table(path), 7)
        theirs, _ = timed(lambda path=path: pd.read_csv(path), 7)
        print_row(path.name, *(f"{1e3 * seconds:.0f}" for seconds in (first, ours, theirs)))


def encode(arguments):
    print_row("Input", "Categories", "Ours, µs", "pandas and scikit-learn, µs", "Ratio")
    for n_categories in (0, 10):
        for n_rows, as_arrow in ((1, False), (1000, False), (1000, True)):
            ours, theirs = _encoding_seconds(n_rows, n_categories, as_arrow)
            name = f"{n_rows:,} {'Arrow' if as_arrow else 'JSON'} row(s)"
            print_row(
                name, n_categories, f"{1e6 * ours:,.0f}", f"{1e6 * theirs:,.0f}", theirs / ours
            )


def _encoding_seconds(n_rows, n_categories, as_arrow):
    import pandas as pd
    from sklearn.compose import make_column_transformer
    from sklearn.preprocessing import OrdinalEncoder

    frame = generated(1000, n_categories)
    encoder = Encoder.fit(as_table(frame))
    kinds = frame.columns[30 - n_categories :]
    peer = make_column_transformer(
        ("passthrough", frame.columns[: 30 - n_categories]), (OrdinalEncoder(), kinds)
    ).fit(frame.to_pandas())
    finish = peer.transform if kinds else pd.DataFrame.to_numpy
    if as_arrow:
        data = frame.write_ipc(None, compat_level=pl.CompatLevel.oldest()).getvalue()
        ours, X = timed(lambda: encoder.transform(read_cells(data)), 100)
        theirs, expected = timed(lambda: finish(pd.read_feather(io.BytesIO(data))), 30)
    else:
        rows = frame.head(n_rows).to_dicts()
        ours, X = timed(lambda: encoder.transform_rows(rows), 100)
        theirs, expected = timed(lambda: finish(pd.DataFrame(rows)), 30)
    np.testing.assert_array_equal(X, expected)
    return ours, theirs


def json_rows(arguments):
    """What the second parser of long request bodies gains over the general one."""
    import orjson

    from counterpoise_service.predictions.parsing import parse_json

    print_row("Columns", "As a frame, ms", "As objects, ms", "Ratio")
    for n_columns in (30, 500):
        frame = pl.DataFrame(np.random.default_rng(0).normal(size=(1000, n_columns)).round(6))
        encoder, body = Encoder.fit(as_table(frame)), orjson.dumps(frame.to_dicts())

        def encoded(columns, encoder=encoder, body=body):
            return encoder.encode(parse_json(body, columns=columns)).X

        ours, X = timed(partial(encoded, encoder.columns), 15)
        theirs, expected = timed(partial(encoded, ()), 15)
        np.testing.assert_array_equal(X, expected)
        print_row(n_columns, f"{1e3 * ours:.1f}", f"{1e3 * theirs:.1f}", theirs / ours)


def wide(arguments):
    rng, names = np.random.default_rng(0), [f"x{at}" for at in range(10_000)]
    words = [",".join(rng.choice(["AA", "AB", "BB", "?"], 10_000)) for _ in range(130)]
    attributes = [f"@attribute {name} numeric" for name in names[:5000]]
    sparse = [f"{{{at} 1}}" for at in rng.integers(5000, size=10_000)]
    files = {
        "CSV of numbers": pl.DataFrame(rng.random((60, 10_000)).round(4), names).write_csv(),
        "CSV of words": "\n".join([",".join(names), *words]),
        "Sparse ARFF": "\n".join([*attributes, "@data", *sparse]),
        "Sparse JSON Lines": "".join(f'{{"x{at % 9999}": 1, "y": 0}}\n' for at in range(10_000)),
    }
    print_row("File", "KB", "Rows", "Columns", "Seconds")
    for name, text in files.items():
        seconds, (n_rows, n_columns) = timed(partial(_shape, text.encode()))
        print_row(name, f"{len(text) // 1000:,}", f"{n_rows:,}", f"{n_columns:,}", f"{seconds:.1f}")


def _shape(content):
    with open_table(content) as stream:
        return sum(batch.height for batch in stream.batches()), len(stream.columns)


def large(arguments):
    frame = generated(100_000, n_categories=5)
    encoder = Encoder.fit(as_table(frame))
    body = frame.write_csv(include_header=False).encode()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.csv")
        print_row("Work", "GB", "Rows", "Seconds", "Peak MiB")
        for gigabytes in (arguments.gigabytes / 10, arguments.gigabytes):
            with path.open("wb") as file:
                file.write(frame.clear().write_csv().encode())
                file.writelines([body] * round(gigabytes * 1e9 / len(body)))
            for work in (_upload, _upload_as_written, _score, _pandas_chunks):
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                    seconds, n_rows, peak = pool.submit(_measured, work, path, encoder).result()
                size = f"{path.stat().st_size / 1e9:.1f}"
                print_row(work.__doc__, size, f"{n_rows:,}", f"{seconds:.1f}", peak)


def _measured(work, path, encoder):
    seconds, n_rows = timed(lambda: work(path, encoder))
    # getrusage would report the parent's peak, which a new process inherits.
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return seconds, n_rows, int(status["VmHWM"].split()[0]) // 1024


def _upload(path, encoder):
    """Infer types, then read"""
    with open_table(path) as stream:
        return sum(batch.height for batch in stream.batches())


def _upload_as_written(path, encoder):
    """The same, keeping how cells were written"""
    with open_table(path) as stream:
        return sum(batch.height for batch in stream.batches(with_spellings=True))


def _score(path, encoder):
    """Read and encode"""
    with open_cells(path, columns=encoder.columns) as cells:
        return sum(len(encoder.transform(batch)) for batch in cells.batches())


def _pandas_chunks(path, encoder):
    """pandas, read only"""
    import pandas as pd

    return sum(len(chunk) for chunk in pd.read_csv(path, chunksize=100_000))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (small, encode, json_rows, wide, large)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--gigabytes", type=float, default=2)
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments)
        print()
