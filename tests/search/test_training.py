from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import ValidationError
from sklearn.metrics import average_precision_score, f1_score

import counterpoise
from counterpoise.errors import ClassTooSmallError, InputError
from counterpoise.notices import Notice
from counterpoise.search import Report, check, runner, train
from counterpoise.tables import Table, as_table
from tests.fixtures.notices import codes, fields
from tests.search.cases import FOREST, LINEAR, auc, columns, spec, trained

QUICK = ["linear", "knn"]


@pytest.mark.parametrize("settings", [{"pipeline": FOREST}, {"learners": QUICK}])
def test_every_class_is_kept_however_small(settings):
    result = trained(columns(100, 80, 60, 6, 4, gap=4), **settings)

    found = result.model.predict_proba({"a": [0.0, 4, 8, 12, 16], "b": [0.0] * 5})

    assert result.report.classes == ["c0", "c1", "c2", "c3", "c4"]
    assert result.report.positive == "c4"
    assert_allclose(found.sum(axis=1), 1)
    assert found.argmax(axis=0).tolist() == [0, 1, 2, 3, 4]


def test_a_class_of_one_row_is_learnt_but_tunes_nothing():
    result = trained(columns(50, 50, 1), learners=QUICK)

    assert 2 not in result.model.held_out.y
    assert "'c2'" in result.report.metrics["average_precision"].reason
    assert 0 < result.model.predict_proba(columns(50, 50, seed=1))[:, 2].mean() < 0.05
    assert "class_untested" in codes(result.report.warnings)


def test_one_rare_row_is_refused_before_any_work():
    with pytest.raises(ClassTooSmallError, match="Only one row has the class 'c1'"):
        check(as_table(columns(50, 1)), spec())


@pytest.mark.parametrize("sizes", [(38, 2), (2, 2)])
def test_two_rare_rows_give_a_model_and_a_warning(sizes):
    report = trained(columns(*sizes)).report

    assert fields(report.warnings, "decision_uncertain") == [{"n_rows": 2}]
    assert Report.model_validate_json(report.model_dump_json()) == report


def test_the_stored_threshold_beats_one_half_on_new_rows():
    result = trained(columns(950, 50, gap=1.2), pipeline=LINEAR)
    new = columns(19_000, 1_000, gap=1.2, seed=1)
    truth, found = np.array(new["y"]) == "c1", result.model.predict_proba(new)[:, 1]

    labels = result.model.predict(new) == "c1"

    assert_array_equal(labels, found >= result.report.decision["threshold"])
    assert f1_score(truth, labels) > f1_score(truth, found >= 0.5) + 0.1
    reported = result.report.metrics["average_precision"]
    assert reported.low < average_precision_score(truth, found) < reported.high


def test_a_seed_fixes_the_model():
    pipeline = FOREST | {"resampler": {"name": "smote"}}

    first, again, other = (
        trained(columns(200, 30), pipeline=pipeline, seed=seed).model.held_out.predictions
        for seed in (1, 1, 2)
    )

    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_weights_set_the_probabilities_and_are_no_feature():
    cells = columns(400, 100, gap=0)
    cells["w"] = [4.0 if label == "c1" else 1.0 for label in cells["y"]]

    result = trained(cells, pipeline=LINEAR | {"resampler": {"name": "smote"}}, weight="w")

    assert result.model.predict_proba(columns(90, 10))[:, 1].mean() == pytest.approx(0.5, abs=0.03)
    assert auc(result) < 0.6


def test_rows_of_no_weight_are_left_out_aloud():
    cells = columns(100, 20) | {"w": [1, 0] + [1] * 118}
    cells["y"][5] = None

    report = trained(cells, pipeline=LINEAR, weight="w").report

    assert report.n_rows == 118
    assert fields(report.warnings, "rows_unusable") == [
        {"column": "w", "n_rows": 1, "first_row": 2},
        {"column": "y", "n_rows": 1, "first_row": 6},
    ]


def test_a_search_keeps_to_the_methods_named():
    report = trained(columns(200, 40), learners=QUICK, resamplers=["tomek"]).report

    assert {entry.learner.name for entry in report.leaderboard} == set(QUICK)
    assert {entry.resampler.name for entry in report.leaderboard} == {"none", "tomek"}


def test_without_a_blend_the_model_is_the_best_pipeline_alone():
    report = trained(columns(200, 40), learners=QUICK, blend=False).report

    [member] = report.pipeline.members
    assert member.learner == report.leaderboard[0].learner


def test_a_scoring_cap_that_nothing_meets_keeps_the_quickest_and_says_so():
    report = trained(columns(200, 40), learners=QUICK, max_scoring_us=1e-6).report

    assert len(report.pipeline.members) == 1
    assert report.scoring_us == min(entry.scoring_us for entry in report.leaderboard)
    assert any("max_scoring_us" in text for text in report.warnings)


def test_a_loss_ranks_the_lowest_first():
    report = trained(columns(200, 40), learners=QUICK, metric="brier").report

    scores = [entry.score for entry in report.leaderboard]
    assert scores == sorted(scores)
    assert scores[0] == pytest.approx(report.metrics["brier"].value, abs=0.02)


def test_a_guarantee_that_the_model_cannot_meet_costs_a_warning_not_the_model():
    decision = {"rule": "min_precision", "value": 0.9}

    report = trained(columns(800, 200, gap=0.2), pipeline=LINEAR, decision=decision).report

    assert report.decision["rule"] == "f_beta"
    assert "rule_not_met" in codes(report.warnings)


def test_progress_rises_and_carries_the_leaderboard():
    heard = []

    def listen(fraction, message, detail=None):
        heard.append((fraction, detail))

    report = train(as_table(columns(200, 40)), spec(learners=QUICK), listen).report

    fractions = [fraction for fraction, _ in heard]
    sizes = [len(detail["leaderboard"]) for _, detail in heard if detail]
    assert fractions == sorted(fractions)
    assert 0 <= fractions[0] < fractions[-1] <= 1
    assert sizes[0] < sizes[-1] == len(report.leaderboard)


def test_free_text_is_searched_like_any_column():
    rng = np.random.default_rng(0)
    words = [f"word{letter}{other}" for letter in "abcdef" for other in "abcdef"]
    y = np.arange(240) % 8 == 0
    notes = [" ".join([*rng.choice(words, 8), "prize" if is_spam else "lunch"]) for is_spam in y]

    assert auc(trained({"note": notes, "y": y})) > 0.99


@pytest.mark.parametrize(
    ("extra", "settings", "message"),
    [
        ({}, {"target": "Y2"}, "no column 'Y2'"),
        ({}, {"ignore": ["c"]}, "no column 'c'"),
        ({}, {"ignore": ["a", "b"]}, "No column is left"),
        ({}, {"positive": "c7"}, "no class 'c7'"),
        ({}, {"metric": "rmse"}, "is for regression"),
        ({}, {"learners": ["oracle"]}, "no learner 'oracle'"),
        ({}, {"pipeline": {"resampler": {"name": "smote", "params": {"k": 0}}}}, "'k' of 'smote'"),
        ({}, {"decision": {"rule": "cost", "matrix": [[0]]}}, "needs 2 rows"),
        ({}, {"decision": {"rule": "min_recall", "value": 0.99}}, "recall"),
        ({"w": [1] * 49 + [-1]}, {"weight": "w"}, "Row 50 has a missing or negative weight"),
        ({"t": ["x", "y"] * 25}, {"time": "t"}, "needs dates or numbers"),
        ({"t": [7] * 50}, {"time": "t"}, "Ordered by 't'"),
        ({"g": [7] * 50}, {"group": "g"}, "too few groups of 'g'"),
        ({name: [1] * 50 for name in ("_origin", "_parent", "_partner")}, {}, "`pipeline`"),
    ],
)
def test_a_request_that_cannot_work_is_refused_from_its_named_columns(extra, settings, message):
    table, request = as_table(columns(40, 10) | extra), spec(**settings)
    named = [name for name in request.named_columns if name in table.frame.columns]

    with pytest.raises(InputError, match=message):
        check(Table(table.frame.select(named), table.columns), request)


@pytest.mark.parametrize(
    "settings", [{"gap": 1}, {"group": "y"}, {"pipeline": LINEAR, "learners": ["knn"]}]
)
def test_settings_that_contradict_each_other_are_refused(settings):
    with pytest.raises(ValidationError):
        spec(**settings)


def test_a_final_fit_gets_as_long_as_its_folds_took_even_when_time_is_up(monkeypatch):
    jobs, run_fit_task = [], runner.run_fit_task

    def spy(data, job):
        jobs.append(job)
        return replace(run_fit_task(data, job), fit_seconds=100.0)

    monkeypatch.setattr(runner, "run_fit_task", spy)
    trained(columns(100, 20), pipeline=LINEAR, time_budget_s=1e-6)

    assert [job.max_seconds >= 100 for job in jobs] == [False] * 5 + [True]


def test_fits_that_repeat_a_caveat_give_one_warning_for_it(monkeypatch):
    run_fit_task = runner.run_fit_task

    def complaining(data, job):
        said = [
            Notice("fit_stopped", f"Time ran out at round {job.seed}."),
            Notice("small_class", f"Class 1 has {job.seed} rows."),
            "Class 2 has 7 rows.",
        ]
        return replace(run_fit_task(data, job), warnings=said)

    monkeypatch.setattr(runner, "run_fit_task", complaining)
    warnings = trained(columns(100, 20), pipeline=LINEAR).report.warnings

    assert warnings[1:] == [
        "linear: Class 1 has 5 rows.",
        "linear: Class 2 has 7 rows.",
        "Time ran out while fitting 'linear'. A larger `time_budget_s` may give a better model.",
    ]


def test_a_blend_holds_one_forests_worth_of_trees_and_each_neighbour_once():
    forests, neighbours = (
        trained(columns(200, 40), learners=[name]).model.blend.parts[0]
        for name in ("extra_trees", "knn")
    )

    assert [len(fold.predictor.first_score) for fold in forests.parts] == [20] * 5
    assert len(neighbours.predictor.answers) == 240


def test_what_the_reader_skipped_is_a_warning(tmp_path):
    rows = "".join(f"{n % 50 + 0.5},{n % 50 > 44}\n" for n in range(300))
    (path := tmp_path / "orders.csv").write_text(f"Orders of March\namount,fraud\n{rows}")

    with pytest.warns(UserWarning, match="Skipped 1 title row"):
        counterpoise.train(path, "fraud", pipeline={"learner": {"name": "linear"}})
