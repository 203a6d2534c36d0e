"""The profile of a numeric target: which values are rare, and how hard their rows are to tell.

The rare values are treated as classes, so all that a profile says of classes holds for them.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from counterpoise.decision import Relevance
from counterpoise.learners.quick import quick_model
from counterpoise.neighbors import Space
from counterpoise.profile.checks import checked_values
from counterpoise.profile.leakage.screening import screen
from counterpoise.profile.measures.disjuncts.trees import N_FOLDS
from counterpoise.profile.measures.example_types import nearest_unrelated
from counterpoise.profile.report.classes import profile_of
from counterpoise.profile.report.findings import explain_folds, explain_groups
from counterpoise.profile.results import Profile, RareRegion, RelevanceCurve
from counterpoise.profile.rows.labelled import LabelledRows
from counterpoise.profile.rows.sample import ClassSample
from counterpoise.profile.specs import ProfileSpec
from counterpoise.tables import Column, Table
from counterpoise.types import Floats, Mask, Progress
from counterpoise.validation import EncodedTarget, find_structure
from counterpoise.validation.roles import usable_rows, with_left_out
from counterpoise.wording import figure, percent

N_NEIGHBORS = 5
MAX_ROWS = 2_000
N_BINS = 60
NOTABLE_SHORTFALL = 0.25


def profile_and_rows(
    table: Table, spec: ProfileSpec, progress: Progress
) -> tuple[Profile, LabelledRows]:
    """The profile of a numeric target, and the rows as it read them.

    The classes are `ordinary`, and `high` and `low` for the rare values beside the median.
    """
    progress(0.0, "Reading the columns")
    table, left_out = usable_rows(table, spec)
    target, relevance = checked_values(table, spec)
    y = target.y
    kinds = relevance.is_rare(y) * np.where(y < np.median(y), 1, 2)
    labels = pl.repeat(None, table.n_rows, dtype=pl.String, eager=True).alias(spec.target)
    labels = labels.scatter(target.rows, pl.Series(["ordinary", "low", "high"]).gather(kinds))
    column = Column(name=spec.target, type="category", n_missing=labels.null_count())
    columns = [column if known.name == spec.target else known for known in table.columns]
    labelled = Table(table.frame.with_columns(labels), columns, sample=table.sample)
    counts = table.sampling_weights(target.rows)
    positive = "high" if np.sum(kinds == 2) >= np.sum(kinds == 1) else "low"
    numbers = EncodedTarget(target.rows, y, kinds.astype(np.intp), None)
    structure = find_structure(table, spec, numbers, quick_model)
    leaks = screen(table, structure, numbers, ())
    data = replace(LabelledRows.read(labelled, spec, positive, structure), leaks=leaks)
    found = profile_of(data, spec, progress)

    region = _rare_region(data, y, kinds > 0, spec.seed)
    opening = [relevance.describe(spec.target, y, counts), _hardness(region)]
    found.findings = [*leaks, *opening, *explain_groups(found), *explain_folds(found)]
    warnings = with_left_out([*target.warnings, *relevance.warnings, *found.warnings], left_out)
    found.warnings = list(dict.fromkeys(warnings))
    found.task, found.rare_share = "regression", float(np.average(kinds > 0, weights=counts))
    found.relevance, found.rare_region = _curve(relevance, y, counts), region
    return found, data


def _curve(relevance: Relevance, y: Floats, weights: Floats | None) -> RelevanceCurve:
    counts, edges = np.histogram(y, np.linspace(y.min(), y.max(), N_BINS + 1), weights=weights)
    knots = np.array(relevance.points)[:, 0].clip(y.min(), y.max())
    values = np.union1d(np.linspace(knots[0], knots[-1], N_BINS), [*knots, *edges])
    return RelevanceCurve(
        **relevance.model_dump(),
        rare_ranges=relevance.rare_ranges(),
        values=values.tolist(),
        relevance=relevance(values).tolist(),
        bin_edges=edges.tolist(),
        bin_counts=counts.round().astype(int).tolist(),
    )


def _rare_region(data: LabelledRows, y: Floats, is_rare: Mask, seed: int) -> RareRegion:
    rows = ClassSample.draw(is_rare.astype(np.intp), MAX_ROWS, np.random.default_rng(seed)).rows
    space, k = Space.fit(data.X, data.categorical), min(N_NEIGHBORS, len(y) - 1)
    near, _ = nearest_unrelated(space, k, rows, data.folds(N_FOLDS))
    errors, rare = y[near].mean(axis=1) - y[rows], is_rare[rows]
    away = y[rows[rare]] - np.median(y)
    return RareRegion(
        rare_rmse=np.sqrt(np.mean(errors[rare] ** 2)),
        ordinary_rmse=np.sqrt(np.mean(errors[~rare] ** 2)),
        shortfall=-(errors[rare] @ np.sign(away)) / (np.abs(away).sum() or 1.0),
        rare_neighbors=is_rare[near[rare]].mean(),
    )


def _hardness(region: RareRegion) -> str:
    errors = (
        f"Guessed from their nearest rows, rare values are off by {figure(region.rare_rmse)} "
        f"and ordinary ones by {figure(region.ordinary_rmse)}."
    )
    if region.shortfall < NOTABLE_SHORTFALL:
        return f"{errors} The columns show the extremes coming, so a plain model should reach them."
    return (
        f"{errors} The guesses fall {percent(min(region.shortfall, 1))} of the way back to the "
        "median, as expected values do. A model's extreme values and chances reach further."
    )
