from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from counterpoise import train
from counterpoise.evaluation import overlap
from counterpoise.evaluation.overlap import training_overlap, with_training_rows
from counterpoise.scoring import Model
from tests.monitoring.conftest import LINEAR, draw


@pytest.mark.parametrize(
    "spelt",
    [
        lambda rows: rows,
        lambda rows: rows.cast(pl.String).with_columns(pl.col("shop").str.to_uppercase()),
        lambda rows: rows.cast({"a": pl.Float32}).select("shop", "b", "a").to_dicts(),
    ],
)
def test_training_rows_are_found_among_new_ones_in_any_format(binary, spelt):
    rows = pl.concat([draw(500, 1), draw(6000, 0)[100:130], draw(500, 2)])

    found = training_overlap(Model.from_bytes(binary.to_bytes()), spelt(rows))

    assert np.flatnonzero(found.is_training).tolist() == list(range(500, 530))
    assert (found.n_rows, found.is_separable, found.notice.code) == (30, True, "training_rows")


@pytest.mark.parametrize("n_values", [3, 20, 60, 300])
def test_rows_that_recur_by_chance_are_no_overlap(n_values):
    def coarse(n_rows, seed):
        rows = draw(n_rows, seed).select("a", "b", "rare")
        return rows.with_columns((pl.col("a", "b") * n_values / 6).round())

    model = train(coarse(2000, 0), "rare", pipeline=LINEAR, n_folds=2).model

    new = [training_overlap(model, coarse(n, seed)) for seed in range(1, 9) for n in (30, 5000)]

    assert [found.n_rows for found in new] == [0] * 16
    assert training_overlap(model, coarse(2000, 0).reverse()).n_rows == 2000
    assert n_values == 3 or training_overlap(model, coarse(2000, 0)[:1500]).n_rows > 1000


def test_a_long_table_is_remembered_by_a_sample(binary, monkeypatch):
    monkeypatch.setattr(overlap, "MAX_HASHES", 1000)
    model = with_training_rows(binary, draw(6000, 0))

    found = training_overlap(model, pl.concat([draw(6000, 0), draw(6000, 1)]))

    assert found.n_rows == pytest.approx(6000, rel=0.1) and not found.is_separable


def test_a_model_without_hashes_cannot_tell(binary):
    assert training_overlap(replace(binary, extras={}), draw(6000, 0)) is None
