"""A LightGBM model that was fitted elsewhere, as a `Model` that can be stored and served."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from counterpoise.errors import InputError
from counterpoise.scoring.calibration import Calibration
from counterpoise.scoring.model import Model
from counterpoise.scoring.policy import Policy
from counterpoise.scoring.predictors.ensembles import Blend
from counterpoise.scoring.predictors.trees import from_lightgbm
from counterpoise.tables import Column, Encoder
from counterpoise.tables.features.fields import CategoryField, NumberField, PlainField
from counterpoise.types import Label, Task


def wrap_lightgbm(
    fitted: Any,
    *,
    columns: Sequence[str] | None = None,
    classes: Sequence[Label] | None = None,
    target: str = "target",
) -> Model:
    """Wrap a `lightgbm.Booster`, `LGBMClassifier` or `LGBMRegressor`.

    `columns` default to LightGBM's feature names, in which spaces have become underscores. The
    model has no held-out rows, so of the decision rules only `threshold` and `cost` apply.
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
    blend, is_binary = Blend.of(trees, task), len(classes) == 2
    return Model(
        encoder=Encoder(plain_fields=_fields(booster, names), text_fields=[], warnings=[]),
        task=task,
        target=target,
        classes=tuple(classes),
        positive=1 if is_binary else None,
        blend=blend,
        calibration=Calibration.identity(blend.n_outputs, trees.output),
        policy=Policy(2, 1, 0.5, rule={"rule": "threshold", "value": 0.5}) if is_binary else None,
        lineage={"imported_from": "lightgbm"},
    )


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
        else NumberField(column=Column(name=name, type="number"))
        for at, name in enumerate(names)
    ]
