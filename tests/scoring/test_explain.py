from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit

from counterpoise import learners
from counterpoise.errors import InputError
from counterpoise.scoring import Blend, Calibration, Linear, Model, Policy
from counterpoise.tables import Encoder, as_table
from tests.scoring.cases import CATEGORICAL, TARGETS, blended, mixed_frame, mixed_rows, model_of


def totals(explanation):
    return [row.baseline + sum(row.contributions.values()) for row in explanation.rows]


def alone(learner, frame, y, types=None):
    encoder = Encoder.fit(as_table(frame, types))
    learner.set_params(categorical=encoder.categorical, random_state=0)
    return Model(
        encoder=encoder,
        task="classification",
        target="alarm",
        classes=("no", "yes"),
        blend=Blend.of(learner.fit(encoder.transform(frame), y).export(), "classification"),
        calibration=Calibration.identity(1, "sigmoid"),
    )


@pytest.mark.parametrize("target", TARGETS)
def test_contributions_of_the_tables_columns_add_up_to_the_served_score(target):
    model, frame = blended(target), mixed_frame(target, seed=1)[0]

    explanation = model.explain(frame)

    served = model.predict(frame) if target == "regression" else model.predict_proba(frame)[:, -1]
    scores = served if target == "regression" else logit(served.clip(1e-7, 1 - 1e-7))
    assert_allclose(totals(explanation), scores, rtol=0, atol=1e-6)
    assert_allclose([row.score for row in explanation.rows], scores, rtol=0, atol=1e-6)
    assert_allclose([row.prediction for row in explanation.rows], served)
    assert set(explanation.rows[0].contributions) == set(frame.columns)


def test_any_class_can_be_explained_at_a_shifted_prevalence():
    model = blended("multiclass").with_policy(Policy(3, 2, 0.5, shift=np.array([1.0, 0.2, 3.0])))
    frame = mixed_frame(n_rows=50, seed=1)[0]

    explanation = model.explain(frame, label=" MID")

    assert explanation.label == "mid"
    expected = logit(model.predict_proba(frame)[:, 1].clip(1e-7, 1 - 1e-7))
    assert_allclose(totals(explanation), expected, rtol=0, atol=1e-6)
    with pytest.raises(InputError, match="'low', 'mid', 'high'"):
        model.explain(frame, label="top")


def test_a_linear_models_contributions_are_its_terms_less_their_mean():
    encoder = Encoder.fit(as_table({"a": [0.5, 1.5, 0.1], "b": [2.5, 0.5, 0.2]}))
    linear = Linear(2, np.array([[2.0], [-1.0]]), np.array([-0.5]), "sigmoid")
    model = replace(
        blended(),
        encoder=encoder,
        blend=Blend.of(linear, "classification"),
        calibration=Calibration.identity(1, "sigmoid"),
        background=None,
    ).with_background([{"a": 1, "b": 0}, {"a": 0, "b": 2}])

    unequal, cancelling = model.explain([{"a": 1.5, "b": 4}, {"a": 1.5, "b": 3}]).rows

    assert list(unequal.contributions) == ["b", "a"]
    assert unequal.contributions == pytest.approx({"a": 2, "b": -3})
    assert cancelling.contributions == pytest.approx({"a": 2, "b": -2})
    assert unequal.baseline == pytest.approx(-0.5)


@pytest.mark.parametrize("target", TARGETS)
def test_importance_ranks_the_columns_that_tell_the_target_first(target):
    importance = blended(target).importance

    assert list(importance)[:2] == ["dose", "age"]
    assert importance["noise"] < 0.1
    assert sum(importance.values()) == pytest.approx(1)


def test_the_words_of_a_text_and_the_parts_of_a_date_count_for_their_column():
    rng = np.random.default_rng(0)
    words = rng.choice(["red", "green", "blue", "large", "small", "prize"], (200, 3))
    days = [date(2024, 1, 1) + timedelta(int(n)) for n in rng.integers(700, size=200)]
    frame = pl.DataFrame({"note": [" ".join(row) for row in words], "sent": days})
    y = (words == "prize").any(axis=1).astype(np.intp)
    members = [learners.LinearClassifier(), learners.DecisionTreeClassifier()]

    model = model_of(frame, y, members, {"note": "text"})

    served = logit(model.predict_proba(frame)[:, 1].clip(1e-7, 1 - 1e-7))
    assert_allclose(totals(model.explain(frame)), served, rtol=0, atol=1e-6)
    assert list(model.importance) == ["note", "sent"]
    assert {(rule.text, rule.member) for rule in model.rules()} == {
        ('IF note has "prize" THEN mid', 2),
        ('IF note lacks "prize" THEN low', 2),
    }


def test_a_trees_rules_use_the_tables_names_units_and_counts():
    frame = pl.DataFrame(
        {
            "weight kg": np.tile([10.5, 20.5, 30.5, 40.5], 30),
            "ward": np.repeat(["east", "west", "north"], 40),
        }
    )
    y = ((frame["weight kg"] > 35) & (frame["ward"] == "west")).to_numpy().astype(int)

    rules = alone(learners.DecisionTreeClassifier(), frame, y).rules()

    (alarm,) = (rule for rule in rules if rule.prediction == "yes")
    assert set(alarm.conditions) == {"weight kg > 35.5", "ward is west"}
    assert (alarm.counts, alarm.imbalance_ratio) == ({"no": 0, "yes": 10}, 0)
    assert sum(rule.n_rows for rule in rules) == 120


def test_a_rule_says_when_gaps_are_what_matters():
    y = np.arange(60) % 4 == 0
    frame = pl.DataFrame({"income": np.where(y, np.nan, np.arange(60) / 7)}, nan_to_null=True)

    rules = alone(learners.DecisionTreeClassifier(), frame, y).rules()

    assert {rule.text for rule in rules} == {
        "IF income is missing THEN yes",
        "IF income is present THEN no",
    }


@pytest.mark.parametrize("words", [False, True])
def test_each_row_meets_exactly_one_rule_of_a_tree_and_gets_its_class(words):
    X, y = mixed_rows("multiclass", 600, words=words)
    tree = learners.DecisionTreeClassifier(max_leaves=60, categorical=CATEGORICAL).fit(X, y)
    cells = X.toarray() if words else X

    def meets(condition):
        x = cells[:, condition.feature]
        within = (condition.low < x) & (x <= condition.high)
        if condition.codes is not None:
            within &= np.isin(x, list(condition.codes)) != condition.negated
        return np.where(np.isnan(x), condition.or_missing, within)

    rules = tree.export().rules()
    met = np.array([np.all([meets(c) for c in rule.conditions], axis=0) for rule in rules])

    assert (met.sum(axis=0) == 1).all()
    assert [rules[at].prediction for at in met.argmax(axis=0)] == tree.predict(X).tolist()
    assert [rule.counts for rule in rules] == [np.bincount(y[m], minlength=3).tolist() for m in met]
