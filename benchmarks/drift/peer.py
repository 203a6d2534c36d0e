"""Evidently's verdicts, with its default tests. It needs an environment of its own:

uv run --no-project --with evidently==0.7.23 --with "pandas<3" --with polars --with pyarrow \
    python -m benchmarks.drift.peer DATA_FOLDER
"""

import json
import os
import sys
import warnings

os.environ["DO_NOT_TRACK"] = "1"

import polars as pl
from evidently import DataDefinition, Dataset, Report
from evidently.metrics import DriftedColumnsCount

from benchmarks.drift.cases import PEER_RESULTS, run


def checker(reference):
    """It has no test for dates, which it is therefore not given."""
    types = reference.drop("target").schema
    numbers = [name for name, dtype in types.items() if dtype.is_numeric()]
    words = [name for name, dtype in types.items() if dtype == pl.String]
    definition = DataDefinition(
        numerical_columns=numbers,
        categorical_columns=[name for name in words if name != "message"],
        text_columns=[name for name in words if name == "message"],
    )

    def dataset(rows):
        return Dataset.from_pandas(rows[numbers + words].to_pandas(), data_definition=definition)

    before = dataset(reference)

    def check(batch, column):
        if column not in (None, *numbers, *words):
            return False
        metric = DriftedColumnsCount(columns=[column] if column else numbers + words)
        try:
            found = Report([metric]).run(dataset(batch), before)
        except ValueError:
            return True  # It refuses an empty column by name, which is alarm enough.
        return found.dict()["metrics"][0]["value"]["count"] > 0

    return check


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    PEER_RESULTS.write_text(json.dumps(run(sys.argv[1], checker)))
