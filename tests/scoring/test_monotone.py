"""Constraints hold for the served model, on any row, against data that pulls the other way."""

from functools import cache

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from counterpoise import train
from counterpoise.errors import InputError
from counterpoise.scoring import Answers, Model

MONOTONE = {"late": 1, "income": -1, "owner": -1}
BOOSTER = {"name": "gradient_boosting", "params": {"n_estimators": 40, "learning_rate": 0.2}}
RATES = {"name": "gradient_boosting", "params": {"categories": "rates", "extra_trees": True}}
CASES = {
    "search": {"target": "bad", "time_budget_s": 3, "n_folds": 3},
    "first class": {"target": "verdict", "pipeline": {"learner": BOOSTER}},
    "resampled": {"target": "bad", "pipeline": {"resampler": {"name": "smote"}, "learner": RATES}},
    "linear": {"target": "bad", "pipeline": {"learner": {"name": "linear"}}},
    "network": {"target": "bad", "pipeline": {"learner": {"name": "neural_network"}}},
    "text": {"target": "bad", "pipeline": {"learner": BOOSTER}, "has_text": True},
    "linear text": {"target": "bad", "pipeline": {"learner": {"name": "linear"}}, "has_text": True},
    "values": {"target": "loss", "pipeline": {"learner": BOOSTER}},
    "medians": {
        "target": "loss",
        "metric": "mae",
        "pipeline": {"learner": BOOSTER | {"params": BOOSTER["params"] | {"loss": "absolute"}}},
    },
}


def applicants(n_rows=900, seed=0):
    """Risk waves with `late`, has a hump in `income`, and is higher for an `owner`."""
    rng = np.random.default_rng(seed)
    late, income, other = rng.poisson(3, n_rows), rng.normal(size=n_rows), rng.normal(size=n_rows)
    owner, town = rng.random(n_rows) < 0.4, rng.integers(12, size=n_rows)
    risk = 0.3 * late + np.sin(2 * late) - income + 2 * (abs(income - 1) < 0.3) + owner + other
    risk += (town % 2) + rng.normal(size=n_rows) * np.where(late < 2, 2, 0.3)
    return pl.DataFrame(
        {
            "late": late,
            "income": pl.Series(income).scatter(rng.choice(n_rows, 60), None),
            "owner": owner,
            "other": pl.Series(other).scatter(rng.choice(n_rows, 60), None),
            "town": [f"town {number}" for number in town],
            "note": [" ".join(rng.choice(list("abcdefghijkl"), 9)) + " wrote" for _ in town],
            "bad": risk > 4,
            "verdict": np.where(risk > 4, "bad", "good"),
            "loss": np.exp(risk / 3),
        }
    )


def trained(target, has_text=False, monotone=MONOTONE, **settings):
    ignore = {"bad", "verdict", "loss", *([] if has_text else ["note"])} - {target}
    settings = {"n_folds": 2, "ignore": sorted(ignore), "monotone": monotone} | settings
    return Model.from_bytes(train(applicants(), target, **settings).model.to_bytes())


@cache
def model_for(case):
    return trained(**CASES[case])


def worst_step(model, rows, column, values):
    """The largest move of a risk, value or chance against the constraint."""
    grid = rows.drop(column).join(
        pl.DataFrame({column: values}), how="cross", maintain_order="left_right"
    )
    figures = Answers.for_rows(model, grid, model.policy).figures
    served = [figures["value"], figures["probability"]] if not model.classes else []
    served = served or [model.predict_proba(grid)[:, model.positive]]
    return (-MONOTONE[column] * np.diff(np.reshape(served, (-1, len(values))))).max()


def test_without_constraints_the_table_breaks_each_of_them():
    model, rows = trained("bad", monotone={}, pipeline={"learner": BOOSTER}), applicants(100, 1)

    assert worst_step(model, rows, "late", np.arange(9)) > 0.05
    assert worst_step(model, rows, "income", np.linspace(-3, 3, 30)) > 0.05
    assert worst_step(model, rows, "owner", [False, True]) > 0.05


@pytest.mark.parametrize("case", CASES)
def test_no_applicant_moves_against_a_constraint(case):
    model, rows = model_for(case), applicants(150, 1)

    assert model.encoder.is_sparse == ("text" in case)
    assert worst_step(model, rows, "late", np.arange(12)) < 1e-12
    assert worst_step(model, rows, "income", np.linspace(-4, 4, 40)) < 1e-12
    assert worst_step(model, rows, "owner", [False, True]) < 1e-12
    risks = model.predict_proba(rows)[:, model.positive] if model.classes else model.predict(rows)
    assert roc_auc_score(rows["bad"], risks) > 0.7


NUMBERS = st.floats(-5, 15) | st.floats(-1e60, 1e60)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    case=st.sampled_from(list(CASES)),
    column=st.sampled_from(["late", "income"]),
    values=st.lists(NUMBERS, min_size=2, max_size=8).map(sorted),
    row=st.fixed_dictionaries(
        {
            **dict.fromkeys(["late", "income", "other"], NUMBERS | st.none()),
            "owner": st.sampled_from([True, False, None]),
            "town": st.sampled_from(["town 1", "town 2", "nowhere", None]),
            "note": st.sampled_from(["a b c", ""]),
        }
    ),
)
def test_no_row_however_odd_moves_against_a_constraint(case, column, values, row):
    assert worst_step(model_for(case), pl.DataFrame([row]), column, values) < 1e-12


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"monotone": {"incme": 1}}, "Did you mean 'income'"),
        ({"monotone": {"town": 1}}, "'town' has the type category"),
        ({"monotone": {"loss": 1}}, "no feature"),
        ({"pipeline": {"learner": {"name": "knn"}}}, "'knn' cannot .*'linear'"),
        ({"learners": ["linear", "extra_trees"]}, "'extra_trees' cannot"),
        ({"target": "town"}, "12 classes"),
    ],
)
def test_a_constraint_that_cannot_be_kept_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        trained(**{"target": "bad"} | settings)


def test_a_constrained_column_stays_a_number_though_it_looks_like_a_code():
    rng = np.random.default_rng(0)
    grades = rng.integers(60, size=1500)
    table = {"grade_id": grades, "y": rng.random(1500) < grades / 200}

    model = train(
        table, "y", monotone={"grade_id": 1}, pipeline={"learner": {"name": "linear"}}
    ).model

    risks = model.predict_proba({"grade_id": np.arange(70)})[:, model.positive]
    assert (np.diff(risks) > 0).all()
