import numpy as np

from counterpoise import train
from counterpoise.method import PipelineSpec
from counterpoise.search.views import pipeline_names


def pipeline(resampler="none", resampling=None, **params):
    return PipelineSpec(
        resampler={"name": resampler, "params": resampling or {}},
        learner={"name": "svm", "params": params},
    )


def test_a_name_holds_only_the_settings_that_tell_it_apart():
    names = pipeline_names(
        [
            pipeline(),
            pipeline(kernel="rbf", C=0.5),
            pipeline(kernel="rbf", C=2.0),
            pipeline(kernel="rbf", C=2.00001),
            pipeline("tomek", kernel="rbf"),
            pipeline("smote", {"k": 3}, C=1.0),
            pipeline("smote", {"k": 5}, C=1.0),
        ]
    )

    assert names == [
        "svm",
        "svm (C=0.5)",
        "svm (C=2)",
        "svm (C=2) #2",
        "tomek + svm",
        "smote (k=3) + svm",
        "smote (k=5) + svm",
    ]


def test_a_search_names_each_pipeline_once_and_says_when_resampling_changed_nothing():
    y = np.arange(200) % 5 == 0
    columns = {"x": np.random.default_rng(0).normal(size=200) + 50 * y, "y": y}

    report = train(columns, "y", learners=["linear"], resamplers=["tomek"], time_budget_s=60).report

    names = [entry.name for entry in report.leaderboard]
    assert len(set(names)) == len(names) > 2
    (finding,) = [text for text in report.findings if text.startswith("Resampling")]
    assert "made no difference" in finding
    assert "0 better" not in finding
