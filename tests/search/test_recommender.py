import numpy as np
import pytest

from counterpoise import characterize, train
from counterpoise.method import MethodSpec, PipelineSpec
from counterpoise.profile import QUICK_MEASURES
from counterpoise.search.pipeline import check_pipeline
from counterpoise.search.recommender.experience import (
    Case,
    Experience,
    Forecaster,
    shipped_forecaster,
)
from tests.search.cases import columns


def forecaster_of(measure, scores):
    names = [PipelineSpec(learner=MethodSpec(name=str(at))) for at in range(scores.shape[1])]
    cases = [
        Case(family=str(at), measures=[value], scores=row)
        for at, (value, row) in enumerate(zip(measure, scores, strict=True))
    ]
    return Forecaster.fit(Experience(measures=["m"], pipelines=names, baseline=0, cases=cases))


def test_the_first_choice_follows_the_measures():
    measure = np.linspace(-1, 1, 200)
    forecaster = forecaster_of(measure, 0.8 + 0.1 * np.column_stack([measure, -measure]))

    assert forecaster.rank({"m": 0.5}) == [0, 1]
    assert forecaster.rank({"m": -0.5}) == [1, 0]
    assert forecaster.expect({"m": 0.5}) == pytest.approx([0.85, 0.75], abs=0.015)


def test_the_second_choice_hedges_the_first_rather_than_repeating_it():
    luck = np.random.default_rng(0).normal(0, 0.1, 200)
    scores = np.column_stack([0.8 + luck, 0.79 + luck, 0.7 - luck])

    assert forecaster_of(np.zeros(200), scores).rank({"m": 0}) == [0, 2, 1]


def test_the_shipped_experience_fits_the_measures_and_the_catalogue():
    experience = shipped_forecaster().experience

    assert experience.measures == list(QUICK_MEASURES)
    assert experience.pipelines[experience.baseline].resampler.name == "smote"
    for pipeline in experience.pipelines:
        check_pipeline(pipeline, "classification")


def test_a_profile_recommends_pipelines_that_can_be_sent_back():
    cells = columns(300, 30)

    advice = characterize(cells, "y").recommendations

    assert len(advice) == 5
    assert any(one.resampler.name != "none" for one in advice)
    assert all(one.learner.name in one.reason and abs(one.expected_gain) < 1 for one in advice)
    pipeline = advice[0].model_dump(include={"resampler", "learner"})
    assert train(cells, "y", pipeline=pipeline).report.metrics["roc_auc"].value > 0.8


def test_a_pipeline_ranked_above_a_higher_expected_gain_says_why():
    advice = characterize(columns(300, 30), "y").recommendations

    gains = [one.expected_gain for one in advice]
    is_outdone = [gain < max(gains[rank:]) for rank, gain in enumerate(gains)]
    assert any(is_outdone)
    assert ["ranks above its expected gain" in one.reason for one in advice] == is_outdone
