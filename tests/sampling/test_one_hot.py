import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from counterpoise.sampling import ROSE, RWO, SMOTE, resample_table
from counterpoise.tables import as_table

rng = np.random.default_rng(0)
Y = (rng.random(300) < 0.1).astype(int)
LEVELS = pd.DataFrame(
    {"colour": rng.choice(list("abcd"), 300), "size": rng.choice(list("xyz"), 300)}
)


@pytest.mark.parametrize("sampler", [SMOTE, ROSE, RWO])
@pytest.mark.parametrize("form", [bool, int, float, "sparse"])
def test_a_new_row_has_one_level_of_each_group(sampler, form):
    frame = pd.get_dummies(LEVELS, dtype=int if form == "sparse" else form)
    frame = frame.assign(x=rng.integers(0, 50, 300))[rng.permutation([*frame, "x"])]
    given = sparse.csr_array(frame.to_numpy()) if form == "sparse" else frame

    X, _ = sampler(random_state=0).fit_resample(given, Y)

    made = pd.DataFrame(X.toarray(), columns=frame.columns) if form == "sparse" else X
    assert len(made) > 500
    for name in LEVELS:
        levels = made.filter(like=name).to_numpy(float)
        assert (np.sort(levels) == [0] * (levels.shape[1] - 1) + [1]).all()


def test_a_group_without_its_first_level_has_at_most_one():
    X, _ = SMOTE(random_state=0).fit_resample(pd.get_dummies(LEVELS, drop_first=True), Y)

    assert set(X.filter(like="colour").sum(axis=1)) == {0, 1}


def test_a_frame_has_the_identifiers_of_its_upload():
    frame = pd.DataFrame({"user_id": np.arange(300) * 7, "income": np.arange(300) * 7})

    X, _ = (sampler := SMOTE(random_state=0)).fit_resample(frame, Y)

    assert [column.type for column in as_table(frame).columns] == ["id", "integer"]
    assert (X["user_id"] == sampler.parent_ * 7).all() and (X["income"] % 7).any()


def test_a_new_moment_keeps_its_parents_offset():
    at = [f"2024-01-{n % 28 + 1:02}T10:00:00{'+02:00' if n % 2 else '-05:00'}" for n in range(300)]

    made = resample_table(as_table({"at": at, "y": Y}), "y", SMOTE(random_state=0)).table.frame

    offsets = pl.Series(at).str.tail(6)
    assert made["at"].str.tail(6).to_list() == offsets[made["_parent"] - 1].to_list()
