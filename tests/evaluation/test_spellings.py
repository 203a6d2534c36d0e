"""Weights and subjects are found however a later file spells them."""

import numpy as np
import polars as pl
from pytest import approx

from counterpoise import evaluate_models
from counterpoise.evaluation.overlap import Overlap
from counterpoise.tables import as_table
from counterpoise_service.retraining.holdout import hold_out


def test_weights_count_under_another_spelling_of_their_column(fit, draw):
    model, rows = fit(weight="loss", ignore=["region"]), draw(500, 1)

    spelt, absent = (
        evaluate_models(model, r) for r in (rows.rename({"loss": "Loss"}), rows.drop("loss"))
    )

    expected = np.average(rows["default"] == "yes", weights=rows["loss"])
    assert spelt.models[0].metrics["positive_rate"].value == approx(expected)
    assert not spelt.warnings
    assert [detail.code for detail in absent.warning_details] == ["weights_absent"]


def test_retraining_keeps_the_spellings_of_one_subject_on_one_side(model, draw):
    subjects = np.arange(400) % 40
    names = [f"p{subject}" if row < 200 else f"P{subject}" for row, subject in enumerate(subjects)]
    table = as_table(draw(400, 1).with_columns(patient=pl.Series(names)))
    all_new = Overlap(np.zeros(400, dtype=bool), 0)

    split = hold_out(model, table, all_new, 0.25, time=None, group="patient", gap=0)

    assert split.is_tested.sum() == 100
    assert not set(subjects[split.is_tested]) & set(subjects[split.is_learnt])
