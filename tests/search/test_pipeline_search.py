"""How a search shares its time on a table that is too large for it, on a clock of the test's."""

from types import SimpleNamespace

import pytest

from counterpoise.method import PipelineSpec
from counterpoise.search import pipeline_search
from counterpoise.search.runner import TrialRunner
from counterpoise.search.trials import Trial

ALL_ROWS, FIRST_ROWS, N_FOLDS = 1_000_000, 5_000, 2
SECONDS_A_ROW = {"linear": 1e-6, "gradient_boosting": 2e-5, "random_forest": 1e-4, "svm": 1e-4}
# The booster looked weak on the sample, and the SVM is no use.
SHARES = {"linear": 0.6, "random_forest": 0.4}


class Runner(TrialRunner):
    """Takes exactly as long as it says that it will."""

    def __init__(self):
        self.now, self.workers = 0.0, SimpleNamespace(size=1)
        self.plan = SimpleNamespace(n_training=ALL_ROWS, splits=[None] * N_FOLDS)
        self.problem = SimpleNamespace(task="classification", classes=[0, 1])
        self.trials = [
            Trial(PipelineSpec(learner={"name": n}), FIRST_ROWS, []) for n in SECONDS_A_ROW
        ]

    def fold_seconds(self, pipeline, n_rows):
        return SECONDS_A_ROW[pipeline.learner.name] * n_rows

    def run(self, requests, end):
        done = [Trial(request.pipeline, request.n_rows, []) for request in requests]
        self.now += N_FOLDS * sum(self.fold_seconds(t.pipeline, t.n_rows) for t in done)
        self.trials = list({t.pipeline.learner.name: t for t in self.trials + done}.values())
        return done


def choose(trials):
    members = [trial for trial in trials if trial.pipeline.learner.name in SHARES]
    return SimpleNamespace(members=members, share=lambda t: SHARES[t.pipeline.learner.name])


def grown(budget, monkeypatch):
    runner = Runner()
    monkeypatch.setattr(pipeline_search, "budget_clock", lambda: runner.now)
    blender = SimpleNamespace(
        choose=choose, alone=lambda trial: None, signed_score=lambda found: 0.0
    )
    search = pipeline_search.PipelineSearch(runner, blender, budget)
    while search._grow():
        pass
    return {trial.pipeline.learner.name: trial.n_rows for trial in runner.trials}, runner.now


@pytest.mark.parametrize("budget", [10, 30, 100])
def test_members_and_a_booster_get_the_rows_that_the_budget_allows(budget, monkeypatch):
    rows, seconds = grown(budget, monkeypatch)

    assert budget / 2 < seconds <= budget
    assert rows["linear"] == ALL_ROWS
    assert rows["gradient_boosting"] > rows["random_forest"] > rows["svm"] == FIRST_ROWS


def test_growing_ends_once_every_contender_has_all_rows(monkeypatch):
    rows, seconds = grown(10_000, monkeypatch)

    assert rows == dict.fromkeys(SECONDS_A_ROW, ALL_ROWS) | {"svm": FIRST_ROWS}
    assert seconds < 500
