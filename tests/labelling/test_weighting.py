from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from counterpoise import train

N_ROWS = 20_000
RNG = np.random.default_rng(0)
X = RNG.normal(size=(N_ROWS, 2))
IS_FRAUD = RNG.random(N_ROWS) < 1 / (1 + np.exp(7 - 4 * X[:, 0]))


def trained(is_labelled, settings=None, **columns):
    target = pl.Series(np.where(IS_FRAUD, "fraud", "fine")).set(pl.Series(~is_labelled), None)
    frame = pl.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": target, **columns})
    result = train(frame, "y", pipeline={"learner": {"name": "linear"}}, **settings or {})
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
