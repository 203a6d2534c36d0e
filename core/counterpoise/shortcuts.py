"""The main job in one call each, from a file or a data frame."""

from pathlib import Path
from typing import Any

from counterpoise import search
from counterpoise.profile import ProfileSpec
from counterpoise.scoring import Model
from counterpoise.tables import as_table
from counterpoise.types import Progress, no_progress


def train(
    data: Any,
    target: str,
    *,
    progress: Progress = no_progress,
    scheduler: str | None = None,
    **settings: Any,
) -> "search.Trained":
    """A model of `target`, and its report.

    `data` is a path, a Polars or pandas frame, a dict of columns, a list of dicts or a `Table`.
    `settings` are the fields of `counterpoise.search.TrainSpec`.
    """
    spec = search.TrainSpec(target=target, **settings)
    return search.train(as_table(data), spec, progress, scheduler)


def characterize(
    data: Any, target: str, *, progress: Progress = no_progress, **settings: Any
) -> "search.Characterization":
    """Why `target` is hard to learn, and what suits it. `settings` are those of `ProfileSpec`."""
    return search.characterize(as_table(data), ProfileSpec(target=target, **settings), progress)


def load_model(path: str | Path) -> Model:
    """Read a file of `Model.to_bytes`, or a service's export. No code in it is run."""
    return Model.from_bytes(Path(path).read_bytes())
