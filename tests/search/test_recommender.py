import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from counterpoise import characterize
from counterpoise.method import MethodSpec, PipelineSpec
from counterpoise.notices import code_of
from counterpoise.profile import QUICK_MEASURES
from counterpoise.search.pipeline import check_pipeline
from counterpoise.search.recommender import trial_fits
from counterpoise.search.recommender.meta_model import (
    MetaDataset,
    MetaExample,
    MetaModel,
    shipped_meta_model,
)
from counterpoise.search.recommender.trial_scores import HeldOutTargets, TrialScores
from tests.search.cases import columns, trained

PIPELINE = {"resampler", "learner", "text"}


def forecaster_of(measure, scores):
    names = [PipelineSpec(learner=MethodSpec(name=str(at))) for at in range(scores.shape[1])]
    cases = [
        MetaExample(family=str(at), measures=[value], scores=row)
        for at, (value, row) in enumerate(zip(measure, scores, strict=True))
    ]
    known = {"task": "classification", "measures": ["m"], "tried": [0, 1], "baseline": 0}
    return MetaModel.fit(MetaDataset(pipelines=names, cases=cases, **known))


def slanted(n_rows, seed):
    """Rare rows lie beyond a plane through twelve columns, which trees can only approach."""
    X = np.random.default_rng(seed).normal(size=(n_rows, 12))
    return {f"x{at}": values for at, values in enumerate(X.T)} | {"y": X.sum(axis=1) > 4}


@pytest.fixture(scope="module")
def profile():
    return characterize(slanted(600, 0), "y", sample_size=200)


def test_without_trials_the_forecast_follows_the_measures():
    measure = np.linspace(-1, 1, 2_000)
    meta_model = forecaster_of(measure, 0.8 + 0.1 * np.column_stack([measure, -measure]))

    assert meta_model.expect({"m": 0.5}) == pytest.approx([1, 0.9], abs=0.01)
    assert meta_model.expect({"m": -0.5}) == pytest.approx([0.9, 1], abs=0.01)


def test_a_sure_trial_overrules_experience_and_lifts_a_like_pipeline_but_a_vague_one_does_not():
    luck = np.random.default_rng(0).normal(0, 0.1, 200)
    meta_model = forecaster_of(np.zeros(200), np.column_stack([0.8 + luck, *[0.7 - luck] * 2]))
    merits = np.array([0.8, 1.0])

    sure, vague = (
        meta_model.expect({"m": 0}, [0, 1], TrialScores(merits, merits, np.full(2, variance)))
        for variance in (1e-6, 1.0)
    )

    assert sure[:2] == pytest.approx(merits, abs=0.02)
    assert sure[2] > sure[0]
    assert vague.argmax() == 0


@pytest.mark.parametrize("positive", [1, None])
def test_the_variance_of_a_lead_is_that_of_fresh_samples(positive):
    rng = np.random.default_rng(0)

    def sample():
        y = (rng.random(1_500) < 0.2).astype(np.intp)
        guesses = y + rng.normal(size=(2, len(y)))
        predictions = [np.column_stack([-one, one] if positive else [one]) for one in guesses]
        return TrialScores.of(HeldOutTargets(y, np.ones(len(y)), positive), predictions)

    samples = [sample() for _ in range(150)]

    leads = [np.log(one.scores[0] / one.scores[1]) / 2 for one in samples]
    assert np.mean([one.variances for one in samples]) == pytest.approx(np.var(leads), rel=0.3)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_shipped_experience_fits_the_measures_and_the_catalogue(task):
    meta_dataset = shipped_meta_model(task).meta_dataset

    assert meta_dataset.measures == list(QUICK_MEASURES)
    assert meta_dataset.pipelines[meta_dataset.baseline].resampler.name == "none"
    for pipeline in meta_dataset.pipelines:
        check_pipeline(pipeline, task)


def test_recommendations_come_in_the_order_of_their_gain_and_one_resamples(profile):
    advice = profile.recommendations

    gains = [one.expected_gain for one in advice]
    assert len(advice) == 5
    assert gains == sorted(gains, reverse=True)
    is_resampled = [one.resampler.name != "none" for one in advice]
    assert any(is_resampled)
    assert [one.resampling_gain is not None for one in advice] == is_resampled
    assert profile.baseline == "random_forest"


def test_the_same_table_gets_the_same_advice_and_shows_it(profile):
    again = characterize(slanted(600, 0), "y", sample_size=200)

    assert again.recommendations == profile.recommendations
    assert f"{profile.recommendations[0].expected_gain:+.1%}" in str(profile)


def test_the_shown_gain_is_the_gain_on_new_rows(profile):
    first, new = profile.recommendations[0], slanted(5_000, 1)

    scores = []
    for pipeline in (first.model_dump(include=PIPELINE), {"learner": {"name": "random_forest"}}):
        model = trained(slanted(600, 0), pipeline=pipeline).model
        scores.append(average_precision_score(new["y"], model.predict_proba(new)[:, 1]))

    assert first.expected_gain > 0.15
    assert scores[0] / scores[1] - 1 == pytest.approx(first.expected_gain, abs=0.15)


def test_trials_keep_the_rows_of_a_subject_together():
    rng = np.random.default_rng(0)
    subject = np.arange(100).repeat(5)
    traits = rng.normal(size=(3, 100))[:, subject] + rng.normal(0, 0.01, (3, 500))
    cells = dict(zip("abc", traits, strict=True)) | {"who": subject, "y": subject % 5 == 0}

    advice = characterize(cells, "y", group="who", sample_size=200).recommendations

    # A forest that had seen a subject's other rows would score near 1.
    assert max(one.trial_score or 0 for one in advice) < 0.5


def test_a_numeric_target_gets_the_fall_in_its_error():
    cells = slanted(300, 0)
    cells["y"] = sum(cells[f"x{at}"] for at in range(12)) + np.random.default_rng(1).normal(
        size=300
    )

    first = characterize(cells, "y", sample_size=200).recommendations[0]

    assert first.trial_score == pytest.approx(1, abs=0.15)
    assert 0.3 < first.expected_gain < 0.7


def test_text_and_identifiers_are_tried_as_a_search_would_read_them():
    rng = np.random.default_rng(0)
    y = rng.random(500) < 0.2
    words = [f"word{letter}{other}" for letter in "abcdefgh" for other in "abcdefgh"]
    notes = [" ".join([*rng.choice(words, 8), "refund" if rare else "thanks"]) for rare in y]
    cells = {"note": notes, "shop": [f"s{at}" for at in rng.integers(150, size=500)], "y": y}

    found = characterize(cells, "y", sample_size=200, validation="shuffled")

    assert found.recommendations[0].trial_score > 0.95
    assert {one.text for one in found.recommendations} >= {"scores"}
    assert "pipelines_not_tried" not in map(code_of, found.warnings)


def test_no_gain_is_shown_where_a_forest_is_already_perfect():
    advice = characterize(columns(100, 30, gap=50), "y").recommendations

    assert advice[0].trial_score == pytest.approx(1)
    assert advice[0].expected_gain < 0.01


@pytest.mark.parametrize(
    ("limit", "value", "n_lacking"), [("DECLARED_SECONDS", 0.0, 16), ("WIDE_TABLE", 1, 10)]
)
def test_trials_that_would_cost_too_much_are_left_out_with_a_warning(
    monkeypatch, limit, value, n_lacking
):
    monkeypatch.setattr(trial_fits, limit, value)

    found = characterize(columns(40, 20, 10), "y")

    (lacking,) = (one for one in found.warning_details if one.code == "pipelines_not_tried")
    assert lacking.fields["n_pipelines"] == n_lacking


def test_a_table_too_small_for_trials_says_so_and_still_gets_advice():
    found = characterize(columns(30, 1), "y")

    assert "pipelines_not_tried" in map(code_of, found.warnings)
    assert [one.trial_score for one in found.recommendations] == [None] * 5


def test_no_gain_is_promised_on_noise():
    rng = np.random.default_rng(0)
    noise = {"a": rng.normal(size=600), "b": rng.normal(size=600), "y": rng.random(600) < 0.1}

    found = characterize(noise, "y")

    assert {one.expected_gain for one in found.recommendations} == {None}
    assert "trials_no_skill" in map(code_of, found.warnings)
    assert "Try first" not in str(found)
