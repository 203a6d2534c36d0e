"""With NUMBA_BOUNDSCHECK=1 and an empty NUMBA_CACHE_DIR, every stray read fails these tests."""

import json
from contextlib import suppress

import numpy as np
import polars as pl
import pytest

from counterpoise.errors import DamagedModelError, TableError
from counterpoise.learners import LinearClassifier, RandomForestClassifier
from counterpoise.scoring import Model
from tests.learners.test_contract import LEARNERS, name_of, quick
from tests.scoring.cases import mixed_frame, model_of
from tests.scoring.damage import damaged, entries_of

N_COPIES = 50


@pytest.mark.parametrize("method", LEARNERS, ids=name_of)
def test_nonsense_in_a_file_is_refused_or_harmless(method):
    seed = LEARNERS.index(method)
    target = ("binary", "multiclass")[seed // 2 % 2]
    frame, y = mixed_frame(target if "classification" in method.tasks else "regression", 200)

    assert_refused_or_harmless(model_of(frame, y, [quick(method)]), frame, seed)


def test_nonsense_in_a_file_of_a_text_model_is_refused_or_harmless():
    frame, y = mixed_frame(n_rows=200)
    frame = frame.with_columns(note=pl.format("from town{} today", pl.col("town").str.slice(4)))
    members = [LinearClassifier(), RandomForestClassifier(n_estimators=4)]
    model = model_of(frame, y, members, {"note": "text"})

    assert model.encoder.is_sparse
    assert_refused_or_harmless(model, frame, seed=0)


def assert_refused_or_harmless(whole, frame, seed):
    entries = entries_of(whole.to_bytes())
    rows, rng, refused = frame[:30].to_dicts(), np.random.default_rng(seed), 0

    for _ in range(N_COPIES):
        try:
            model = Model.from_bytes(damaged(entries, rng))
        except DamagedModelError:
            refused += 1
            continue
        # A renamed column is missing from the rows, and huge numbers overflow.
        with suppress(TableError), np.errstate(all="ignore"):
            model.predict(rows), model.predict(rows[:1]), model.explain(rows[:1]), model.rules()
        json.dumps(model.policy and model.policy.describe())
        model.to_bytes()

    assert N_COPIES / 3 < refused < N_COPIES
