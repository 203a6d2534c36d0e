"""A LightGBM model that was fitted elsewhere, as a `Model` that can be stored and served."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from counterpoise.errors import InputError
from counterpoise.scoring.calibration import Calibration
from counterpoise.scoring.model import Model
from counterpoise.scoring.policy import Policy
from counterpoise.scoring.predictors.ensembles import Blend
from counterpoise.scoring.predictors.trees import Trees, from_lightgbm
from counterpoise.tables import Codebook, Column, Encoder
from counterpoise.tables.features.fields import CategoryField, NumberField, PlainField
from counterpoise.types import Label, Task
from counterpoise.wording import listed

LEAST_LOG_ODDS = 0.4


def wrap_lightgbm(
    fitted: Any,
    *,
    columns: Sequence[str] | None = None,
    classes: Sequence[Label] | None = None,
    positive: Label | None = None,
    target: str = "target",
) -> Model:
    """Wrap a `lightgbm.Booster`, `LGBMClassifier` or `LGBMRegressor`.

    The model has no held-out rows, so of the decision rules only `threshold` and `cost` apply.

    Parameters
    ----------
    columns : list of str, optional
        By default LightGBM's feature names, in which spaces have become underscores.
    classes : list of labels, optional
        For a bare `Booster`, in the order of its outputs.
    positive : label, optional
        The class that thresholds and costs speak of. By default 1, true or yes where those are
        the labels, and otherwise the class that the booster finds the rarest.
    target : str
        The name of the column in which true labels will be posted.

    Returns
    -------
    Model

    Examples
    --------
    >>> from lightgbm import LGBMClassifier
    >>> from counterpoise.scoring import wrap_lightgbm
    >>> X = [[n] for n in range(200)]
    >>> fitted = LGBMClassifier(verbose=-1).fit(X, ["bad" if n > 160 else "good" for (n,) in X])
    >>> model = wrap_lightgbm(fitted, columns=["debt"], positive="bad", target="outcome")
    >>> model.predict([{"debt": 10}, {"debt": 190}]).tolist()
    ['good', 'bad']
    """
    booster = getattr(fitted, "booster_", fitted)
    trees = from_lightgbm(booster)
    task: Task = "regression" if trees.output == "identity" else "classification"
    if classes is None:
        codes = np.arange(trees.n_outputs if task == "classification" else 0)
        classes = np.asarray(getattr(fitted, "classes_", codes)).tolist()
    names = list(booster.feature_name() if columns is None else columns)
    if len(names) != trees.n_features or len(set(names)) != len(names):
        raise InputError(f"The booster needs {trees.n_features} distinct column names.")
    if (len(classes) or 1) != trees.n_outputs:
        raise InputError(f"The booster has {trees.n_outputs} outputs, not {len(classes)} classes.")
    blend, code = Blend.of(trees, task), _positive(trees, classes, positive)
    half = {"rule": "threshold", "value": 0.5}
    return Model(
        encoder=Encoder(plain_fields=_fields(booster, names), text_fields=[], warnings=[]),
        task=task,
        target=target,
        classes=tuple(classes),
        positive=code,
        blend=blend,
        calibration=Calibration.identity(blend.n_outputs, trees.output),
        policy=Policy(2, code or 0, 0.5, rule=half) if len(classes) == 2 else None,
        lineage={"imported_from": "lightgbm"},
    )


def _positive(trees: Trees, classes: Sequence[Label], given: Label | None) -> int | None:
    codebook, names = Codebook(classes), listed(list(map(str, classes)), 20)
    if given is not None:
        if (code := codebook.code(given)) is None:
            raise InputError(f"`positive` is {given!r}, and the classes are: {names or 'none'}.")
        return code
    if not classes or (len(classes) == 2 and codebook.code(True) is not None):
        return codebook.code(True)
    # Each score's mean over the training rows, from how many of those each leaf holds.
    tree = np.arange(len(trees.first_score)).repeat((trees.nodes.tree_size + 1) // 2)
    means = np.bincount(tree, trees.cover * trees.values[:, 0]) / np.bincount(tree, trees.cover)
    scores = np.bincount(trees.first_score, means)
    scores = np.array([0.0, scores[0]]) if len(classes) == 2 else scores
    if len(classes) == 2 and abs(scores[1]) < LEAST_LOG_ODDS:
        raise InputError(f"Neither of {names} is clearly the rare class. Name one as `positive`.")
    return int(scores.argmin())


def _fields(booster: Any, names: Sequence[str]) -> list[PlainField]:
    """Numbers, but for the pandas categories that the booster remembers, in column order."""
    vocabularies = booster.pandas_categorical or []
    chosen = booster.params.get("categorical_column") or booster.params.get("categorical_feature")
    positions = sorted(chosen or []) if vocabularies else []
    if len(positions) != len(vocabularies):
        raise InputError(
            "The booster does not say which columns its pandas categories belong to. "
            "Fit it with exactly the unordered category columns as its categorical features."
        )
    labels = dict(zip(positions, vocabularies, strict=True))
    return [
        CategoryField(column=Column(name=name, type="category"), labels=labels[at])
        if at in labels
        else NumberField(column=Column(name=name, type="number"), keeps_infinity=True)
        for at, name in enumerate(names)
    ]
