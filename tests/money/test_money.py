"""Costs from a column, against the definitions in plain NumPy."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from counterpoise.batches import Batch
from counterpoise.decision import Threshold, metrics_for, parse_rule, policy_for
from counterpoise.errors import InputError
from counterpoise.evaluation import evaluate_models
from counterpoise.monitoring import check_drift
from counterpoise.scoring import Model
from counterpoise.scoring.amounts import Amounts
from counterpoise.search import TrainSpec, train
from counterpoise.tables import as_table
from tests.fixtures.notices import codes

LINEAR = {"learner": {"name": "linear"}}
BY_AMOUNT = {
    "rule": "cost",
    "false_positive": 8,
    "false_negative": {"column": "amount", "times": 0.6},
}


def payments(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    risk, amount = rng.normal(size=n_rows), rng.lognormal(3.5, 1.3, n_rows).round(2)
    is_fraud = rng.random(n_rows) < 1 / (1 + np.exp(3 - 1.5 * risk))
    return pl.DataFrame(
        {"risk": risk, "amount": amount, "kind": ["a", "b"] * (n_rows // 2), "y": is_fraud}
    )


def trained(frame, **spec):
    return train(as_table(frame), TrainSpec(target="y", pipeline=LINEAR, **spec))


def costing(**miss):
    return parse_rule(BY_AMOUNT | {"false_negative": miss})


@pytest.fixture(scope="module")
def priced():
    """`amount` is no feature."""
    return trained(payments(4000), decision=BY_AMOUNT, ignore=["amount"])


@pytest.fixture(scope="module")
def plain():
    return trained(payments(4000)).model


def test_each_row_gets_the_decision_of_least_expected_cost(priced):
    model, new = Model.from_bytes(priced.model.to_bytes()), payments(2000, seed=1)

    answers = model.answer(new)

    chances = answers["probability_true"].to_numpy()
    if_flagged, if_not = 8 * (1 - chances), 0.6 * new["amount"].to_numpy() * chances
    assert_array_equal(answers["label"], if_flagged <= if_not)
    assert_array_equal(model.predict(new.to_dicts()), if_flagged <= if_not)
    assert_allclose(answers["expected_cost"], np.minimum(if_flagged, if_not))
    assert model.policy.describe()["threshold"] is None


def test_an_evaluation_counts_the_money_as_a_spreadsheet_would(priced):
    new = payments(3000, seed=1)
    answers, y = priced.model.answer(new), new["y"].to_numpy()
    flagged, chances = answers["label"].to_numpy(), answers["probability_true"].to_numpy()

    def cost(is_flagged):
        return 8 * (is_flagged & ~y).sum() + 0.6 * new["amount"].to_numpy() @ (~is_flagged & y)

    found = evaluate_models({"m": priced.model}, new, by=["kind"]).models[0]

    best = min(cost(chances >= threshold) for threshold in [*chances, 2])
    assert found.metrics["cost"].value == pytest.approx(cost(flagged))
    assert found.metrics["money_saved"].value == pytest.approx(cost(y & False) - cost(flagged))
    assert found.metrics["money_saved_over_threshold"].value == pytest.approx(best - cost(flagged))
    assert best > 1.1 * cost(flagged)
    assert sum(s.metrics["cost"].value for s in found.segments) == pytest.approx(cost(flagged))


def test_the_report_foretells_the_money_saved_on_as_many_new_rows(priced):
    new = payments(100_000, seed=1)
    gains = np.where(new["y"], 0.6 * new["amount"], -8) * priced.model.predict(new)

    saved = priced.report.metrics["money_saved"]

    assert saved.low < gains.sum() * 4000 / 100_000 < saved.high < 3 * saved.low


def test_a_rule_chosen_after_training_is_priced_like_one_given_to_it(plain):
    given = trained(payments(4000), decision=BY_AMOUNT).report.metrics

    assert metrics_for(plain, parse_rule(BY_AMOUNT)) == given
    assert given["recall"].value > 0


def test_a_constant_column_decides_as_the_same_constant_does(plain):
    new, event = payments(500, seed=1).with_columns(fee=pl.lit(30)), {"prevalence": 0.02}
    rules = [
        BY_AMOUNT | event | {"false_negative": miss}
        for miss in (100, {"column": "fee", "times": 3, "plus": 10})
    ]

    by_number, by_column = (plain.answer(new, policy_for(plain, parse_rule(r))) for r in rules)

    assert by_number.equals(by_column)
    assert by_number["label"].any()


def test_a_gap_is_priced_at_the_mean_and_a_bad_cell_keeps_its_place_in_a_batch(priced):
    cells = pl.DataFrame(
        {"risk": ["2"] * 4, "kind": ["a"] * 4, "amount": ["1", None, "lots", "-5"]}
    )
    batch = Batch(priced.model, cells.columns)

    (answers,) = batch.score(lambda: [cells])

    usual = priced.model.answer(
        [{"risk": 2, "kind": "a", "amount": payments(4000)["amount"].mean()}]
    )
    assert answers["label"].to_list() == [False, usual["label"][0], None, False]
    assert answers["expected_cost"][3] == 0
    assert [row.row for row in batch.report.bad_rows] == [3]
    assert "cost_missing_filled" in codes(batch.report.warnings)


def test_rows_without_the_column_are_refused_and_drift_still_counts_the_alerts(priced):
    new = payments(1000, seed=1)

    with pytest.raises(InputError, match="lacks the column 'amount'"):
        priced.model.predict(new.drop("amount"))

    assert not check_drift(priced.model, new).findings
    assert priced.model.predict(
        new.drop("amount"), policy_for(priced.model, Threshold(value=0))
    ).all()


@pytest.mark.parametrize(
    ("column", "message"),
    [("amont", "'amont' is none of.*'amount'"), ("kind", "column of numbers"), ("y", "the target")],
)
def test_a_default_rule_must_name_a_column_of_numbers(plain, column, message):
    with pytest.raises(InputError, match=message):
        metrics_for(plain, costing(column=column))
    with pytest.raises(InputError, match=message):
        trained(payments(200), decision=costing(column=column))


def test_debits_written_as_negative_are_pointed_out():
    frame = payments(1000).with_columns(-pl.col("amount"))
    model = trained(frame).model

    assert [text.code for text in policy_for(model, costing(column="amount")).warnings] == [
        "cost_negative"
    ]
    assert not policy_for(model, costing(column="amount", times=-1)).warnings


def test_a_model_that_kept_no_amounts_decides_alike_and_says_why_it_has_no_figures(plain):
    old = replace(plain, held_out=replace(plain.held_out, amounts=None))
    rule, new = parse_rule(BY_AMOUNT), payments(200, seed=1)
    decided = old.with_policy(policy_for(old, rule))

    assert decided.answer(new).equals(plain.answer(new, policy_for(plain, rule)))
    assert "Evaluate the model on a file" in metrics_for(old, rule)["money_saved"].reason
    assert check_drift(decided, new).n_rows == 200
    with pytest.raises(InputError, match=r"Row 1, column 'amount'.*empty"):
        decided.predict([{"risk": 0, "kind": "a", "amount": None}])


def test_a_model_keeps_no_ignored_values_and_of_many_columns_the_long_tailed(monkeypatch):
    monkeypatch.setattr("counterpoise.scoring.amounts.MAX_CELLS", 1)
    rng = np.random.default_rng(0)
    columns = {f"x{at}": rng.uniform(size=500) for at in range(8)}
    table = as_table(columns | {name: rng.lognormal(0, 2, 500) for name in ("amount", "income")})

    kept = Amounts.of(table, np.arange(500), named=["x7"], left_out=["income"])

    assert kept.get("income") is None
    assert len(kept.values) == 4
    assert_allclose(kept.get("amount"), table.frame["amount"], rtol=0.005)
    assert_allclose(kept.get("x7"), table.frame["x7"], rtol=0.005)


def test_a_miss_may_cost_a_share_of_the_numeric_target_itself():
    def claims(n_rows, seed):
        a, b, noise = np.random.default_rng(seed).uniform(size=(3, n_rows))
        return pl.DataFrame({"a": a, "b": b, "y": -np.log(noise) * np.exp(3 + 3 * a)})

    rule = {
        "rule": "cost",
        "level": 300,
        "false_positive": 50,
        "false_negative": {"column": "y", "times": 0.5},
    }
    found, new = trained(claims(8000, 0), decision=rule), claims(8000, 1)
    means, y = np.exp(3 + 3 * new["a"].to_numpy()), new["y"].to_numpy()
    # An exponential forgets: a value over the level passes it by its mean.
    chances = np.exp(-300 / means)
    if_flagged, if_not = 50 * (1 - chances), 0.5 * (300 + means) * chances

    answers = found.model.answer(new.drop("y"))

    saved, reported = (
        np.where(y >= 300, 0.5 * y, -50) @ answers["alert"].to_numpy(),
        found.report.metrics["money_saved"],
    )
    assert (answers["alert"].to_numpy() == (if_flagged <= if_not)).mean() > 0.96
    assert answers["expected_cost"].sum() == pytest.approx(
        np.minimum(if_flagged, if_not).sum(), rel=0.1
    )
    assert saved == pytest.approx(reported.value, rel=0.15)
