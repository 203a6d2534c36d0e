"""Searches on tables with free text beside other columns."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import roc_auc_score

from counterpoise.scoring import Model
from tests.learners.test_text import notes
from tests.search.cases import auc, trained

BOOSTER = {"name": "gradient_boosting", "params": {"n_estimators": 40, "learning_rate": 0.3}}
ON_SCORES = {"learner": BOOSTER, "text": "scores"}


def claims(seed, n_rows=400):
    """A claim is suspect if its note holds a word and its amount is high."""
    rng = np.random.default_rng(seed)
    is_urgent, amount = rng.random(n_rows) < 0.4, rng.random(n_rows)
    words = zip(notes(n_rows, seed), is_urgent, strict=True)
    cells = {"note": [text + " urgent" * int(urgent) for text, urgent in words], "amount": amount}
    return cells | {"noise": rng.random(n_rows)}, is_urgent & (amount > 0.5)


def test_a_search_reads_text_both_ways_and_its_model_is_stored_and_explained():
    (cells, y), (new, new_y) = claims(0), claims(1)

    result = trained(cells | {"y": y}, learners=["linear"], resamplers=["none"], n_folds=3)
    model = Model.from_bytes(result.model.to_bytes())

    assert {entry.text for entry in result.report.leaderboard} == {"scores", "words"}
    assert roc_auc_score(new_y, model.predict_proba(new)[:, 1]) > 0.97
    assert_array_equal(model.predict_proba(new), result.model.predict_proba(new))
    row = {"note": f"{notes(1, seed=2)[0]} urgent", "amount": 0.95, "noise": 0.5}
    assert {reason.column for reason in model.reasons([row])[0][:2]} == {"note", "amount"}


def test_words_that_mean_nothing_read_as_chance():
    tables = ({"note": notes(400, seed), "y": np.arange(400) % 4 == 0} for seed in range(3))

    assert np.mean([auc(trained(cells, pipeline=ON_SCORES)) for cells in tables]) < 0.55


@pytest.mark.parametrize("settings", [{}, {"time": "day"}])
def test_scores_serve_many_classes(settings):
    y = np.array(["billing", "outage", "refund"])[np.arange(300) % 3]
    cells = {"note": [f"{a} {b}" for a, b in zip(notes(300), y, strict=True)]}

    model = trained(cells | {"day": np.arange(300), "y": y}, pipeline=ON_SCORES, **settings).model

    assert list(model.predict([{"note": f"bak {word} dil", "day": 300} for word in y[:3]])) == list(
        y[:3]
    )


def test_scores_serve_a_numeric_target():
    (cells, y), (new, new_y) = claims(0), claims(1)

    model = trained(cells | {"y": 100.0 * y + cells["noise"]}, pipeline=ON_SCORES).model

    assert np.abs(model.predict(new) - 100.0 * new_y).mean() < 8
