"""The main job in one call each, from a file or a data frame."""

import warnings
from pathlib import Path
from typing import Any

from counterpoise import search
from counterpoise.profile import ProfileSpec
from counterpoise.scoring import Model
from counterpoise.search.reading import read_for
from counterpoise.tables import Table
from counterpoise.tables.reading import open_lazily
from counterpoise.types import Progress, Spec, no_progress


def train(
    data: Any,
    target: str,
    *,
    progress: Progress = no_progress,
    scheduler: str | None = None,
    **settings: Any,
) -> "search.Trained":
    """Train a model of `target`, and report how it does on rows that it has not seen.

    Parameters
    ----------
    data : path, folder, Polars or pandas frame, dict of columns, list of dicts or Table
        Of a table that would pass `memory_budget_mb`, the rare rows and a weighted sample of the
        rest are read.
    target : str
        The column that holds the class or number to predict.
    progress : callable, optional
        Hears how far the work has come.
    scheduler : str, optional
        The address of a Dask cluster, which then reads a large table and runs the fits.
    **settings
        The fields of `counterpoise.search.TrainSpec`, such as `time_budget_s`.

    Returns
    -------
    Trained
        The `model` and its `report`.

    Examples
    --------
    >>> rows = {"amount": [n % 50 + 0.5 for n in range(300)]}
    >>> rows["fraud"] = [amount > 45 for amount in rows["amount"]]
    >>> train(rows, "fraud", pipeline={"learner": {"name": "linear"}}).report.positive
    True
    """
    spec = search.TrainSpec(target=target, **settings)
    return search.train(_read(data, spec, progress, scheduler), spec, progress, scheduler)


def characterize(
    data: Any, target: str, *, progress: Progress = no_progress, **settings: Any
) -> "search.Characterization":
    """Say why `target` is hard to learn, and which pipelines suit it.

    Parameters
    ----------
    data, target, progress
        As in `train`.
    **settings
        The fields of `counterpoise.profile.ProfileSpec`.

    Returns
    -------
    Characterization
        Its `findings` are sentences, and its `recommendations` can be given as a `pipeline`.
    """
    spec = ProfileSpec(target=target, **settings)
    return search.characterize(_read(data, spec, progress), spec, progress)


def load_model(path: str | Path) -> Model:
    """Read a file of `Model.to_bytes`, or a service's export. No code in it is run."""
    return Model.from_bytes(Path(path).read_bytes())


def _read(data: Any, spec: Spec, progress: Progress, scheduler: str | None = None) -> Table:
    with open_lazily(data) as rows:
        # No report holds what the reader skipped or guessed.
        for warning in rows.warnings:
            warnings.warn(warning, stacklevel=3)
        return read_for(rows, spec, progress, scheduler)
