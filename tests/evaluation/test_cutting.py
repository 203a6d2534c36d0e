"""Periods follow the clock that the dates were written by."""

from datetime import date, datetime

import polars as pl
import pytest

from counterpoise.evaluation.cutting import cut
from counterpoise.tables import as_table

DAYS = ["2024-03-01", "2024-03-02"]
WRITTEN = [f"{day}T{hour:02}:30:00" for day in DAYS for hour in range(24)]
NAIVE = pl.Series([datetime.fromisoformat(text) for text in WRITTEN])


@pytest.mark.parametrize(
    "cells",
    [
        NAIVE,
        NAIVE.dt.replace_time_zone("Asia/Tokyo"),
        [date.fromisoformat(text[:10]) for text in WRITTEN],
        [text + ("+09:00", "-05:00")[row % 2] for row, text in enumerate(WRITTEN)],
    ],
)
def test_a_day_is_the_local_one(cells):
    found = cut(as_table(pl.DataFrame({"at": cells})), "at")

    assert found.values == DAYS
    assert [rows.tolist() for rows in found.rows] == [[*range(24)], [*range(24, 48)]]
