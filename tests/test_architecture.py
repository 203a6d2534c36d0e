"""docs/architecture.md is true of the code, and its recipes work."""

import re
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal
from sklearn.metrics import roc_auc_score

from tests.scoring.cases import CATEGORICAL, mixed_rows

ROOT = Path(__file__).parents[1]
PACKAGES = [ROOT / "core/counterpoise", ROOT / "service/counterpoise_service"]
PAGE = (ROOT / "docs/architecture.md").read_text()


def blocks(language, heading):
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(f"```{language}\n(.*?)```", section, re.DOTALL)


def recipe(heading):
    names = {"__name__": __name__}
    exec(blocks("python", heading)[0], names)
    return names


def test_every_folder_is_on_the_map():
    folders = {f"{path.parent.name}/" for root in PACKAGES for path in root.glob("*/__init__.py")}

    assert folders - set(blocks("text", "The folders")[0].split()) == set()


def test_every_named_file_exists():
    named = set(re.findall(r"[\w/]+/\w+\.pyi?\b", PAGE.split("## Regenerate")[0]))

    absent = {name for name in named if not any((at / name).exists() for at in (ROOT, *PACKAGES))}

    assert absent <= {"core/counterpoise/learners/centroid.py"}


def test_the_new_resampler_works():
    X, y = np.arange(20.0).reshape(10, 2), np.array([0] * 8 + [1] * 2)

    _, resampled = recipe("Add a resampler")["EveryNth"]().fit_resample(X, y)

    assert resampled.tolist() == [0, 0, 0, 0, 1, 1]


def test_the_new_learner_works():
    learner = recipe("Add a learner")["NearestCentroidClassifier"](categorical=CATEGORICAL)
    new, truth = mixed_rows("binary", seed=1)

    outputs = learner.fit(*mixed_rows("binary")).export().predict(new)

    assert roc_auc_score(truth, outputs[:, 1]) > 0.8


def test_the_history_feature_has_the_values_shown():
    assert_array_equal(recipe("Add a history feature")["values"][:, 0], [np.nan, 10, 15, 25])


def test_the_edits_for_a_new_statistic_still_apply():
    edits = "".join(blocks("diff", "Add a history feature")).split("--- ")[1:]

    assert len(edits) == 5
    for path, *lines in map(str.splitlines, edits):
        (context,) = (line[1:] for line in lines if line.startswith(" "))
        assert (ROOT / path).read_text().splitlines().count(context) == 1, path
