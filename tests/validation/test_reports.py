"""With only a target named, the figures are those of later rows and new subjects."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import average_precision_score

from counterpoise import characterize
from counterpoise.errors import InputError
from counterpoise.learners.preparing import fit_preparation
from counterpoise.method import PipelineSpec
from counterpoise.search import Report, fit_pipeline
from counterpoise.search.comparison import CompareSpec, compare
from counterpoise.search.request import plan_for, read_problem
from counterpoise.tables import as_table
from counterpoise.validation import GroupsAndTimes
from counterpoise.validation.structure import given_structure
from tests.search.cases import FOREST, LINEAR, auc, columns, spec, trained
from tests.validation.test_structure import START, N, bursts, drawn, patients


def precision(result):
    return result.report.metrics["average_precision"].value


def test_bursts_on_random_days_read_as_chance():
    days, cells = bursts()
    cells["date"] = START + days

    assert precision(trained(cells, pipeline=FOREST, validation="shuffled")) > 3 * cells["y"].mean()
    assert precision(trained(cells, pipeline=FOREST)) < 1.5 * cells["y"].mean()


def test_a_patient_is_in_no_figure_feature_or_rule():
    who, cells = patients()
    cells["patient_id"] = np.argsort(np.argsort(np.bincount(who, cells["y"])))[who]

    result, found = trained(cells, pipeline=FOREST), characterize(cells, "y", sample_size=200)

    assert auc(result) < 0.62
    assert set(result.report.importance) == {"a", "b"}
    assert found.validation.reason == result.report.validation.reason in found.findings
    assert not any("patient_id" in each.rule for each in found.small_disjuncts.candidates)
    assert found.example_types["safe"] < 0.3


def test_a_model_works_after_a_calm_last_month():
    rng = np.random.default_rng(0)
    days, x = np.sort(rng.integers(300, size=2 * N)), rng.normal(size=2 * N)
    y = drawn(2 * x - 3.5 - 4 * ((days >= 205) & (days < 225)), rng)
    frame = pl.DataFrame({"date": START + days, "x": x, "y": y})
    later = frame.filter(days >= 225)

    result = trained(frame.filter(days < 225), pipeline={})

    found = result.model.predict_proba(later)[:, 1]
    assert 1 / 1.4 < found.mean() / later["y"].mean() < 1.4
    assert 0.75 < precision(result) / average_precision_score(later["y"], found) < 1.33
    assert len(np.unique(result.model.held_out.periods)) == 8


def test_known_and_new_subjects_each_get_a_figure():
    rng = np.random.default_rng(0)
    who = np.arange(N) // 12 + rng.integers(80, size=N)
    y = drawn(2.5 * rng.normal(size=300)[who] - 3, rng)
    cells = {"date": START + np.arange(N) // 8, "card_id": who, "x": rng.normal(size=N), "y": y}

    report = trained(cells, pipeline=LINEAR).report

    [cards] = Report.model_validate_json(report.model_dump_json()).validation.subjects
    assert cards.column == "card_id"
    assert 0.05 < cards.share_new < 0.5
    assert cards.known > 1.5 * cards.new


@pytest.mark.parametrize("order", ["appended", "shuffled", "numbered last"])
def test_a_counter_hides_no_copies(order):
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(rng.normal(size=(1_000, 3))).with_columns(y=rng.random(1_000) < 0.08)
    frame = pl.concat([frame, *[frame.filter("y")] * 3])
    if order == "numbered last":
        frame = frame.sample(fraction=1, shuffle=True, seed=0)
    frame = frame.with_columns(n=2 * pl.row_index())
    if order == "shuffled":
        frame = frame.sample(fraction=1, shuffle=True, seed=0)

    result = trained(frame, pipeline=FOREST)

    assert auc(result) < 0.6
    assert "copies_held_out" in [detail.code for detail in result.report.warning_details]


def test_boosting_on_oversampled_noise_stops_at_once():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2_000, 5)), (rng.random(2_000) < 0.08).astype(np.intp)

    fitted = fit_pipeline(PipelineSpec(resampler={"name": "smote"}), X, y, random_state=0)

    assert fitted.n_rounds < 40


def test_a_mean_target_comes_from_no_relative_and_no_later_row():
    rng = np.random.default_rng(0)
    codes = rng.integers(100, size=(800, 1)).astype(float)
    y = (codes[:, 0] < 20).astype(np.intp)

    def encoded(y, groups_and_times):
        options = {
            "categorical": [0],
            "scaling": "none",
            "n_classes": 2,
            "groups_and_times": groups_and_times,
        }
        return fit_preparation(codes, y, **options)[1][:, 0]

    in_time = encoded(y, GroupsAndTimes(times=np.arange(800.0)))
    is_new = ~np.isin(codes[100:200, 0], codes[:100, 0])
    assert not encoded(y, GroupsAndTimes(group_ids=codes[:, 0].astype(np.intp))).any()
    assert not in_time[:100].any()
    assert not in_time[100:200][is_new].any()
    assert np.corrcoef(in_time[400:], y[400:])[0, 1] > 0.9


def test_a_second_less_of_budget_holds_out_the_same_rows():
    table = as_table(columns(297_000, 3_000))

    def held_out(budget):
        request = spec(time_budget_s=budget)
        problem = read_problem(table, request)[1]
        return plan_for(problem, given_structure(table, request, problem.labels, 5), request).rows

    assert np.array_equal(held_out(60), held_out(59.9))


def test_rarity_goes_by_weight_and_a_near_tie_is_asked_about():
    cells = columns(500, 500)
    cells["y"] = np.where(np.array(cells["y"]) == "c1", "fraud", "legit")
    weights = np.where(cells["y"] == "fraud", 1, 49)

    assert trained(cells | {"w": weights}, pipeline=LINEAR, weight="w").report.positive == "fraud"
    with pytest.raises(InputError, match="`positive`"):
        trained(cells, pipeline=LINEAR, decision={"prevalence": 0.02})


def test_a_comparison_has_the_folds_and_weights_of_training():
    days, cells = bursts()
    cells |= {"date": START + days, "w": np.where(cells["y"], 1.0, 10.0)}
    request = CompareSpec(target="y", pipelines=[LINEAR, FOREST], weight="w")

    found = compare({"log": as_table(cells)}, request)

    validation = trained(cells, pipeline=LINEAR, weight="w").report.validation
    assert found.validation["log"].reason == validation.reason
    assert len(found.scores[0].folds) == validation.n_folds
    assert max(found.means.values()) < cells["y"].mean() / 2
