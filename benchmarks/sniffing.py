"""Our reader of delimited text beside DuckDB's sniffer, on one table saved in many ways.

uv run --with duckdb python -m benchmarks.sniffing [FOLDER_OF_CSV_FILES]
"""

import csv
import io
import sys
import tempfile
from contextlib import ExitStack, suppress
from functools import partial
from itertools import product
from pathlib import Path

import duckdb
import numpy as np

from benchmarks.harness import print_row, timed
from counterpoise.errors import CounterpoiseError
from counterpoise.tables import Limits, ReadOptions, read_table
from counterpoise.tables.formats import open_source

NAMES = ["city", "note", "amount", "visits", "churn"]
N_ROWS = 200


def rows(decimal):
    rng = np.random.default_rng(0)
    cities, notes = ["Oslo", "New York", "Rio, RJ"], ["ok", "it's late", 'a 5" nail', "x; y", ""]
    return [
        [rng.choice(cities), rng.choice(notes), f"{amount:.2f}".replace(".", decimal), n, "no"]
        for n, amount in enumerate(rng.lognormal(3, 1, N_ROWS))
    ]


LAYOUTS = {
    "Header and rows": lambda body: [NAMES, *body],
    "No header": lambda body: body,
    "A title above": lambda body: [["Customers"], [], NAMES, *body],
    "A title padded with separators": lambda body: [["Customers", *[""] * 4], NAMES, *body],
    "A row of units": lambda body: [NAMES, ["", "", "EUR", "a year", ""], *body],
    "A note below": lambda body: [NAMES, *body, [], ["Source: the billing system"]],
    "Two files joined": lambda body: [NAMES, *body[:99], NAMES, *body[99:]],
}


def saved(layout):
    """The table in each dialect."""
    marks = [",.", ";,", "\t.", "|."]
    for (separator, decimal), quoting, end in product(
        marks, (csv.QUOTE_MINIMAL, csv.QUOTE_ALL), ("\n", "\r\n")
    ):
        writer = csv.writer(
            text := io.StringIO(), delimiter=separator, quoting=quoting, lineterminator=end
        )
        writer.writerows(layout(rows(decimal)))
        yield text.getvalue().encode()


def ours(path):
    with suppress(CounterpoiseError):
        return read_table(path).frame.to_series().to_list()
    return None


def theirs(path):
    with suppress(duckdb.Error):
        return [row[0] for row in duckdb.read_csv(str(path)).fetchall()]
    return None


def _opened(path):
    with ExitStack() as stack:
        open_source(stack.enter_context(path.open("rb")), ReadOptions(), Limits(), stack)


def main():
    expected = [row[0] for row in rows(".")]
    print_row("Layout", "Files", "Ours right", "DuckDB right")
    with tempfile.TemporaryDirectory() as folder:
        for name, layout in LAYOUTS.items():
            right = []
            for content in saved(layout):
                (path := Path(folder, "table.csv")).write_bytes(content)
                right.append([read(path) == expected for read in (ours, theirs)])
            print_row(name, len(right), *np.sum(right, axis=0))
    print()
    print_row("File", "Ours, ms", "DuckDB, ms", "Ratio")
    for path in sorted(Path(sys.argv[1]).glob("*.csv")) if len(sys.argv) > 1 else ():
        own, _ = timed(partial(_opened, path), 5)
        other, _ = timed(partial(duckdb.execute, "FROM sniff_csv(?)", [str(path)]), 5)
        print_row(path.name, f"{1e3 * own:.1f}", f"{1e3 * other:.1f}", other / own)


if __name__ == "__main__":
    main()
