"""Resample a typed table into a new one that says where each row came from."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from counterpoise.decision import fit_relevance
from counterpoise.errors import InputError
from counterpoise.neighbors import as_dense
from counterpoise.sampling.base import BaseSampler
from counterpoise.sampling.inputs.columns import Feature, read_feature
from counterpoise.sampling.inputs.frames import FrameInput, identifier_warning, with_new_values
from counterpoise.sampling.rows import ORIGINS, Outcome
from counterpoise.sampling.specs import PROVENANCE, ResampleReport
from counterpoise.sampling.synthesis import round_at_random
from counterpoise.tables import (
    ClassTarget,
    Encoder,
    NumberTarget,
    Table,
    class_target,
    infer_task,
    number_target,
)
from counterpoise.types import Floats, Indices, Task, class_key


@dataclass(frozen=True)
class Resampled:
    table: Table
    report: ResampleReport


def resample_table(
    table: Table,
    target: str,
    resampler: BaseSampler,
    *,
    task: Task | None = None,
    carried: Collection[str] = (),
) -> Resampled:
    """Resample `table`, adding the columns `_origin`, `_parent` and `_partner`.

    A new row takes its parent's identifiers, free text and `carried` columns.
    """
    tasks = resampler.declaration.tasks
    task = task or (tasks[0] if len(tasks) == 1 else infer_task(table, target)[0])
    found = read_target(table, target, task)
    known = table if len(found.rows) == table.n_rows else table.with_frame(table.frame[found.rows])
    left_out = {table.column(name).name for name in (target, *carried)}
    source = _read(known, left_out) if resampler.reads_cells else FrameInput(known.frame, {})
    labels = found.classes if isinstance(found, ClassTarget) else []
    outcome = resampler.run(source, found.y, labels)

    frame, y = source.rebuild(outcome), outcome.targets(found.y)
    if labels:
        names = [class_key(label) for label in labels]
        before, after = (
            dict(zip(names, np.bincount(codes).tolist(), strict=True)) for codes in (found.y, y)
        )
    else:
        frame = frame.with_columns(_new_targets(known.frame[target], found.y, y, outcome))
        relevance = fit_relevance(found.y, getattr(resampler.checked(), "relevance", None))
        before, after = (
            {"ordinary": int(np.sum(~is_rare)), "rare": int(np.sum(is_rare))}
            for is_rare in map(relevance.is_rare, (found.y, y))
        )
    numbers = found.rows + 1
    report = ResampleReport(
        before=before,
        after=after,
        withheld=numbers[outcome.withheld].tolist(),
        warnings=[*found.warnings, *resampler.warnings_],
    )
    return Resampled(table.with_frame(frame.hstack(_provenance(outcome, numbers))), report)


def read_target(table: Table, target: str, task: Task) -> ClassTarget | NumberTarget:
    """The target of a table that can be resampled."""
    for column in table.columns:
        if column.name in PROVENANCE:
            raise InputError(
                f"The table has a column {column.name!r}, so it is resampled already. Resample "
                "its source; to clean after oversampling, give the cleaner an 'oversampler'."
            )
    return (class_target if task == "classification" else number_target)(table, target)


def _read(table: Table, left_out: Collection[str]) -> FrameInput:
    """Numbers, times and booleans by their dtype; categories and text as training encodes them."""
    features, worded, identifiers = {}, [], []
    for position, column in enumerate(table.columns):
        if column.name in left_out or column.n_missing == table.n_rows:
            continue
        if column.type == "id":
            identifiers.append(column.name)
        elif column.type in ("category", "text"):
            worded.append(position)
        else:
            features[position] = read_feature(table.frame[column.name])
    extra, warnings = None, []
    if worded:
        part = Table(table.frame[:, worded], [table.columns[position] for position in worded])
        try:
            encoder = Encoder.fit(part)
        except InputError as nothing_usable:
            warnings.append(str(nothing_usable))
        else:
            X, is_extra = encoder.transform(part.frame), np.ones(encoder.n_features, dtype=bool)
            for at in encoder.categorical:
                codes = as_dense(X[:, [at]])[:, 0]
                position = table.frame.get_column_index(encoder.columns[encoder.sources[at]].name)
                features[position], is_extra[at] = Feature("category", codes), False
            extra, warnings = X[:, is_extra] if is_extra.any() else None, list(encoder.warnings)
    if identifiers:
        warnings.append(identifier_warning(identifiers))
    return FrameInput(table.frame, dict(sorted(features.items())), extra, warnings)


def _new_targets(
    cells: pl.Series, before: NDArray[Any], after: Floats, outcome: Outcome
) -> pl.Series:
    values = after[len(outcome.kept) :]
    if cells.dtype.is_integer():
        values = round_at_random(values, np.random.default_rng(len(values)))
    return with_new_values(cells, Feature("number", before), values, outcome)


def _provenance(outcome: Outcome, numbers: Indices) -> list[pl.Series]:
    origin, parent, partner = PROVENANCE
    return [
        pl.Series(origin, ORIGINS).gather(outcome.origin),
        pl.Series(parent, numbers[outcome.parent]),
        pl.Series(partner, numbers[outcome.partner]).set(pl.Series(outcome.partner < 0), None),
    ]
