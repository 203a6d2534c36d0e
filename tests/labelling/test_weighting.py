from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import average_precision_score

from counterpoise import Model, rows_to_label, train, with_labels
from counterpoise.decision import DEFAULT_RULE, classes_for, metrics_for

N_ROWS = 20_000
LINEAR, FOREST = ({"learner": {"name": name}} for name in ("linear", "random_forest"))
RNG = np.random.default_rng(0)
X = RNG.normal(size=(N_ROWS, 2))
IS_FRAUD = RNG.random(N_ROWS) < 1 / (1 + np.exp(7 - 4 * X[:, 0]))


def trained(is_labelled, settings=None, **columns):
    target = pl.Series(np.where(IS_FRAUD, "fraud", "fine")).set(pl.Series(~is_labelled), None)
    frame = pl.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": target, **columns})
    result = train(frame, "y", pipeline=LINEAR, **settings or {})
    notices = {warning.code: warning.fields for warning in result.report.warnings}
    return result, frame, notices.get("labelled_rows_weighted")


def suspicious():
    """Most of the riskiest rows are labelled, and a few of the rest."""
    return np.random.default_rng(1).random(N_ROWS) < np.where(X[:, 0] > 1.8, 0.95, 0.01)


def test_chosen_labels_give_the_tables_rare_class_prevalence_and_precision():
    is_labelled = suspicious()
    assert IS_FRAUD[is_labelled].mean() > 0.5 > 8 * IS_FRAUD.mean()

    result, frame, notice = trained(is_labelled)

    assert result.report.positive == "fraud"
    assert notice["prevalence"] == pytest.approx(IS_FRAUD.mean(), abs=0.02)
    chances = result.model.predict_proba(frame)[:, result.model.positive]
    assert chances.mean() == pytest.approx(IS_FRAUD.mean(), abs=0.02)
    precision = result.report.metrics["precision"]
    assert (
        precision.low
        < IS_FRAUD[chances >= result.report.decision["threshold"]].mean()
        < precision.high
    )


def test_a_positive_class_that_was_named_stays():
    assert trained(suspicious(), {"positive": "fine"})[0].report.positive == "fine"


def test_a_random_sample_of_labels_is_not_weighted():
    assert trained(np.arange(N_ROWS) % 40 == 0)[2] is None


def test_a_log_whose_later_labels_are_not_in_yet_is_not_weighted():
    days = [date(2024, 1, 1) + timedelta(days=n // 40) for n in range(N_ROWS)]

    assert trained(np.arange(N_ROWS) < 1000, day=days)[2] is None


def test_a_long_list_of_known_cases_is_still_the_positive_class():
    assert trained(IS_FRAUD | (np.arange(N_ROWS) < 40))[0].report.positive == "fraud"


@pytest.mark.parametrize("seed", range(3))
def test_labels_that_a_column_holds_back_are_not_weighted(seed):
    months = np.random.default_rng(seed).integers(36, size=N_ROWS)

    result, frame, notice = trained(months >= 33, months_on_book=months)

    assert notice is None
    assert "labelled_rows_apart" in [warning.code for warning in result.report.warnings]
    assert result.report.positive == "fraud"
    chances = result.model.predict_proba(frame.filter(months >= 33))[:, result.model.positive]
    assert chances.mean() == pytest.approx(IS_FRAUD.mean(), abs=0.02)


def test_chosen_labels_are_weighted_in_a_sample_of_the_table_too():
    result, _, notice = trained(suspicious(), {"memory_budget_mb": 1.5})

    assert "table_sampled" in [warning.code for warning in result.report.warnings]
    assert notice["prevalence"] == pytest.approx(IS_FRAUD.mean(), abs=0.02)


def test_an_empty_word_is_no_label_either():
    target = np.where(suspicious(), np.where(IS_FRAUD, "fraud", "fine"), "")

    assert trained(suspicious(), y=target)[2] == pytest.approx(trained(suspicious())[2])


def after_rounds(columns, truth, known, n_rounds, seed=0):
    labels = {int(row) + 1: truth[row] for row in known}
    for _ in range(n_rounds):
        found = rows_to_label(columns, labels=labels, seed=seed)
        labels |= {row.row: truth[row.row - 1] for row in found.rows}
    return with_labels(columns, labels=labels)


@pytest.mark.parametrize("memory_mb", [4000, 1.5])
def test_a_list_of_known_cases_does_not_inflate_the_rare_share(memory_mb, tmp_path):
    # The columns tell little, so known cases lie among the ordinary rows.
    columns = {"a": X[:, 0] + 2 * X[:, 1], "b": np.random.default_rng(1).normal(size=N_ROWS)}
    known = np.flatnonzero(IS_FRAUD)[:400]
    table = after_rounds(columns, np.where(IS_FRAUD, "fraud", "fine"), known, n_rounds=10)
    table.frame.write_csv(path := tmp_path / "labelled.csv")

    model = train(path, "label", pipeline=LINEAR, memory_budget_mb=memory_mb).model

    assert [column.name for column in model.columns] == ["a", "b"]
    assert model.classes[model.positive] == "fraud"
    chances = model.predict_proba(columns)[:, model.positive]
    assert chances.mean() == pytest.approx(IS_FRAUD.mean(), abs=0.03)


def test_known_cases_that_were_marked_by_hand_count_only_for_themselves():
    is_known = IS_FRAUD & (np.random.default_rng(1).random(N_ROWS) < 0.5)

    _, _, notice = trained(is_known | (np.arange(N_ROWS) % 40 == 0), _known_case=is_known * 1)

    assert notice["prevalence"] == pytest.approx(IS_FRAUD.mean(), abs=0.01)


def test_intervals_allow_for_a_kind_of_rare_row_that_no_label_has_met():
    is_labelled = np.random.default_rng(1).random(N_ROWS) < np.where(X[:, 0] > 2.4, 0.9, 0.003)
    is_hidden = (np.arange(N_ROWS) % 150 == 0) & ~is_labelled
    truth = (X[:, 0] > 2.5) | is_hidden
    target = pl.Series(truth).set(pl.Series(~is_labelled), None)

    result, frame, _ = trained(is_labelled, y=target)
    stored = Model.from_bytes(result.model.to_bytes())

    true = average_precision_score(truth, result.model.predict_proba(frame)[:, 1])
    said = result.report.metrics["average_precision"]
    assert said.low < true < said.value - 0.3
    assert metrics_for(stored, DEFAULT_RULE)["average_precision"] == said
    assert classes_for(result.model)[1].average_precision.low == pytest.approx(said.low)


def test_more_random_labels_narrow_the_intervals():
    def width(random_share):
        is_random = np.random.default_rng(2).random(N_ROWS) < random_share
        said = trained(suspicious() | is_random)[0].report.metrics["average_precision"]
        return said.high - said.low

    assert width(0.2) < width(0) / 2


def test_intervals_hold_the_truth_although_rounds_choose_the_hardest_rows():
    n_held = 0
    for seed in range(6):
        points = np.random.default_rng(seed).normal(size=(8000, 8))
        truth = points[:, :4].sum(axis=1) + points[:, 4] ** 2 > 5
        pool, test = pl.DataFrame(points[:3000]), pl.DataFrame(points[3000:])
        table = after_rounds(pool, truth, np.flatnonzero(truth)[:5], n_rounds=8, seed=seed)

        result = train(table, "label", pipeline=FOREST)

        true = average_precision_score(truth[3000:], result.model.predict_proba(test)[:, 1])
        said = result.report.metrics["average_precision"]
        n_held += said.low < true < said.high
    assert n_held >= 5
