"""What reading must not change."""

import io
import os

import pandas as pd
import pytest

from counterpoise.tables import read_table


@pytest.mark.parametrize(
    ("name", "first", "type"),
    [
        ("sales_per_day", 41_000, "integer"),
        ("order_date", 41_000, "datetime"),
        ("run_time_ns", 1_500_000_000, "integer"),
        ("time (us)", 1_500_000_000, "integer"),
        ("time_ms", 1_500_000_000_000, "datetime"),
    ],
)
def test_amounts_and_durations_are_not_dates(name, first, type):
    text = f"{name},y\n" + "".join(f"{first + 7 * n},{n % 2}\n" for n in range(30))

    assert read_table(text.encode()).columns[0].type == type


@pytest.mark.parametrize("write", ["to_parquet", "to_feather"])
def test_an_offset_zone_leaves_the_environment_as_it_was(write):
    frame = pd.DataFrame({"at": pd.to_datetime(["2024-01-01 02:00+05:30"]), "y": [1]})
    getattr(frame, write)(file := io.BytesIO())

    assert read_table(file.getvalue()).frame["at"][0] == "2024-01-01T02:00:00+05:30"
    assert "POLARS_IGNORE_TIMEZONE_PARSE_ERROR" not in os.environ
