import io
import subprocess
import sys

import joblib
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import make_interp_spline
from scipy.special import expit, logit, softmax
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import cross_val_predict

from counterpoise.errors import InputError
from counterpoise.learners import LinearClassifier
from counterpoise.learners.trained import as_estimator, to_joblib
from counterpoise.scoring import Policy
from tests.scoring.cases import TARGETS, blended, mixed_frame, model_of


@pytest.mark.parametrize("target", TARGETS)
def test_the_fused_scorer_equals_its_parts_scored_one_by_one(target):
    model = blended(target)
    X = model.encoder.transform(mixed_frame(target, seed=1)[0])

    members = np.array([np.mean([f.predict(X) for f in m.parts], 0) for m in model.blend.parts])
    if target == "binary":
        members = logit(members[..., 1:].clip(1e-7, 1 - 1e-7))
    elif target == "multiclass":
        members = np.log(members.clip(1e-7))
    scores = make_interp_spline([-2, 0, 3], [-1.5, 0, 3.5], k=1)(members.mean(axis=0) + 0.1)
    expected = {
        "binary": expit(np.hstack([-scores, scores])),
        "multiclass": softmax(scores, axis=1),
        "regression": scores,
    }
    assert_allclose(model.score_matrix(X), expected[target], rtol=0, atol=1e-9)


@pytest.mark.parametrize("target", TARGETS)
def test_a_rows_answer_does_not_depend_on_its_batch_to_the_last_bit(target):
    model = blended(target)
    X = model.encoder.transform(mixed_frame(target, 9000, seed=1)[0])
    together = model.score_matrix(X)

    for size in (0, 1, 5, 12, 129, 2049):
        assert_array_equal(model.score_matrix(X[77 : 77 + size]), together[77 : 77 + size])


def test_every_form_of_rows_gives_the_same_answer():
    model, frame = blended(), mixed_frame(seed=1)[0]
    shuffled = frame[frame.columns[::-1]].with_columns(extra=1)

    for rows in (shuffled.to_dicts(), shuffled.to_pandas(), shuffled.to_dict(as_series=False)):
        assert_array_equal(model.predict_proba(rows), model.predict_proba(frame))


def test_cells_are_read_by_the_stored_schema_whatever_else_is_in_their_batch():
    frame = pl.DataFrame({"code": ["007", "7", "x"] * 20})
    model = model_of(frame, np.tile([1, 0, 0], 20), [LinearClassifier()])

    assert model.predict({"code": ["007"]}).tolist() == ["mid"]
    assert model.predict({"code": ["7"]}).tolist() == ["low"]


def test_an_unseen_category_counts_as_a_gap():
    model, frame = blended(), mixed_frame(seed=1)[0]

    unseen, gap = (frame.with_columns(town=pl.lit(town, pl.String)) for town in ("new", None))

    assert_array_equal(model.predict_proba(unseen), model.predict_proba(gap))


def test_labels_follow_the_stored_threshold_unless_another_is_given():
    model, frame = blended(), mixed_frame(seed=1)[0]
    risk, strict = model.predict_proba(frame)[:, 1], Policy(2, 1, 0.8)

    assert_array_equal(model.predict(frame), np.where(risk >= 0.3, "mid", "low"))
    assert_array_equal(model.predict(frame, strict), np.where(risk >= 0.8, "mid", "low"))
    assert_array_equal(model.with_policy(strict).predict(frame), model.predict(frame, strict))


def test_a_regression_model_says_that_it_has_no_probabilities():
    with pytest.raises(InputError, match="values"):
        blended("regression").predict_proba(mixed_frame()[0])


def test_predicting_imports_none_of_the_fitting_libraries(tmp_path):
    (tmp_path / "model").write_bytes(blended().warm().to_bytes())
    script = """
import sys
from counterpoise.scoring import Model
Model.from_bytes(open("model", "rb").read()).warm()
print(*{"sklearn", "lightgbm", "scipy.sparse", "pandas"} & set(sys.modules))
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)

    assert (run.returncode, run.stdout.strip()) == (0, b"")


@pytest.mark.parametrize("target", TARGETS)
def test_the_joblib_file_predicts_frames_and_arrays_as_the_model_does(target):
    model, frame = blended(target), mixed_frame(target, seed=1)[0]

    estimator = joblib.load(io.BytesIO(to_joblib(model)))

    cells = frame.to_pandas()[estimator.feature_names_in_]
    for rows in (frame, cells, cells.to_numpy(), frame[list(cells)].rows()):
        assert_array_equal(estimator.predict(rows), model.predict(frame))
    assert estimator.feature_names_in_[estimator.feature_importances_.argmax()] == "dose"


def test_the_estimator_works_in_scikit_learns_own_tools():
    model, (frame, codes) = blended("multiclass"), mixed_frame("multiclass", seed=1)
    estimator, rows, y = as_estimator(model), frame.to_pandas(), model.labels[codes]

    expected = roc_auc_score(codes, model.predict_proba(frame), multi_class="ovr")
    assert get_scorer("roc_auc_ovr")(estimator, rows, y) == pytest.approx(expected)
    frozen = FrozenEstimator(estimator)
    assert_array_equal(cross_val_predict(frozen, rows, y, cv=2), model.predict(frame))
    with pytest.raises(InputError, match="cannot be fitted again"):
        cross_val_predict(estimator, rows, y, cv=2)
