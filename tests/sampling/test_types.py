"""Frames and arrays come back in their own types, and no type biases interpolation."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from counterpoise import sampling as s

N_COMMON = 20_000
NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)
# Two rare rows, so every new row lies between these two values.
ENDS = pl.DataFrame(
    [
        pl.Series("float32", [0.5, 1.5], pl.Float32),
        pl.Series("int8", [-3, -2], pl.Int8),
        pl.Series("uint8", [0, 255], pl.UInt8),
        pl.Series("huge", [2**62 + 1, 2**62 + 3]),
        pl.Series("gap", [None, 4]),
        pl.Series("flag", [False, True]),
        pl.Series("word", ["a", "b"]),
        pl.Series("category", ["a", "b"], pl.Categorical),
        pl.Series("enum", ["a", "c"], pl.Enum(["a", "b", "c"])),
        pl.Series("date", [date(1960, 1, 1), date(1960, 1, 2)]),
        pl.Series("midnight", [datetime(2024, 1, 1), datetime(2024, 1, 4)]),
        pl.Series("zoned", [NOON, NOON + timedelta(seconds=1)]).dt.convert_time_zone("Asia/Tokyo"),
        pl.Series("nanoseconds", [2**60 + 1, 2**60 + 2]).cast(pl.Datetime("ns")),
        pl.Series("duration", [timedelta(0), timedelta(hours=1)]),
        pl.Series("clock", [time(9), time(10)]),
        pl.Series("decimal", [Decimal("0.10"), Decimal("0.13")]),
    ]
)
Y = np.repeat([1, 0], [2, N_COMMON])
FRAME = ENDS[np.append([0, 1], np.zeros(N_COMMON, dtype=int))]


def test_no_type_biases_interpolation():
    new = s.SMOTE(k=1, random_state=0).fit_resample(FRAME, Y)[0][len(Y) :]
    assert new.schema == FRAME.schema
    assert new["gap"].is_null().mean() == pytest.approx(0.5, abs=0.02)
    for name in ENDS.drop("gap").columns:
        ends, values = ENDS[name], new[name]
        if name in ("flag", "word", "category", "enum"):
            assert set(values) == set(ends)
            position = (values == ends[1]).to_numpy()
        else:
            ends, values = (
                v.to_physical().cast(pl.Float64 if name == "float32" else pl.Int64)
                for v in (ends, values)
            )
            position = ((values - ends[0]).cast(pl.Float64) / (ends[1] - ends[0])).to_numpy()
        assert 0 <= position.min() <= position.max() <= 1, name
        assert position.mean() == pytest.approx(0.5, abs=0.02), name
    assert new["midnight"].n_unique() == 4


@pytest.mark.parametrize(
    "sampler", [s.SMOTE(), s.RWO(), s.ROSE(), s.RandomOver(), s.NearMiss(), s.SMOTEENN()]
)
@pytest.mark.parametrize("library", ["polars", "pandas", "nullable", "arrow"])
def test_a_frame_keeps_its_names_and_types(sampler, library):
    X, y = FRAME[:40], pl.Series("label", np.where(Y[:40], "rare", "common"))
    if library != "polars":
        X, y = X.to_pandas(use_pyarrow_extension_array=library == "arrow"), y.to_pandas()
        X = X.convert_dtypes() if library == "nullable" else X
        X.index = y.index = range(100, 140)
    new_X, new_y = sampler.fit_resample(X, y)
    assert (type(new_X), type(new_y)) == (type(X), type(y))
    assert list(new_X.columns) == list(X.columns)
    assert list(new_X.dtypes) == list(X.dtypes)
    assert (new_y.name, new_y.dtype, len(new_y)) == ("label", y.dtype, len(new_X))
    if library != "polars":
        assert new_X.index.equals(new_y.index)
        assert new_X.index.is_unique
        assert (new_X["zoned"] - NOON).abs().max() <= timedelta(seconds=1)


def test_picked_rows_keep_their_pandas_index_and_cells():
    X = pd.DataFrame({"x": [np.inf, None, 1, 2, 3], "any": [[1], {}, 3, "a", None]}, list("vwxyz"))
    sampler = s.RandomUnder(random_state=0)
    pd.testing.assert_frame_equal(
        sampler.fit_resample(X, [1, 1, 0, 0, 0])[0], X.iloc[sampler.parent_]
    )


@pytest.mark.parametrize("library", [pl, pd])
def test_unique_text_in_a_frame_is_an_identifier(library):
    X = library.DataFrame({"x": np.arange(50.0), "ref": [f"r{row}" for row in range(50)]})
    sampler = s.SMOTE()
    new_X, _ = sampler.fit_resample(X, np.arange(50) < 10)
    assert list(new_X["ref"]) == [f"r{row}" for row in sampler.parent_]
    assert "'ref'" in sampler.warnings_[0]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("dtype", [np.int32, np.uint8, np.bool_, np.float32])
def test_an_array_keeps_its_dtype_without_bias(dtype, form):
    X = np.zeros((len(Y), 2), dtype=dtype)
    X[0, 0] = X[1, 1] = 1
    new_X, _ = s.SMOTE(k=1, random_state=0).fit_resample(form(X), Y)
    assert new_X.dtype == dtype
    assert_allclose(new_X[len(Y) :].mean(axis=0), 0.5, atol=0.02)


@pytest.mark.parametrize("library", [pl, pd])
@pytest.mark.parametrize("sampler", [s.SMOTE(random_state=0), s.ROSE(random_state=0)])
def test_integers_beyond_float64_are_blended_and_stay_in_range(sampler, library):
    rng, top = np.random.default_rng(0), 2**63 - 1
    cells = {"close": 2**60 + 10 * rng.integers(5, size=200), "far": rng.choice([0, top], 200)}
    new_X, _ = sampler.fit_resample(library.DataFrame(cells), np.arange(200) < 10)
    close, far = (new_X[name].to_list() for name in cells)
    assert {value - 2**60 for value in close} <= set(range(41))
    assert len(set(close)) > 20
    assert (min(far), max(far)) == (0, top)
