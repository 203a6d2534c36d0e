"""Score a labelled table with some models, and judge them side by side."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import polars as pl

from counterpoise.decision import Relevance, RelevanceSpec
from counterpoise.decision.models import policy_for, relevance_of
from counterpoise.errors import InputError, LimitError
from counterpoise.evaluation.columns import role_column, target_column
from counterpoise.evaluation.cutting import Segmentation, cut
from counterpoise.evaluation.differences import paired_differences
from counterpoise.evaluation.findings import findings_of
from counterpoise.evaluation.labelled import LabelledTable
from counterpoise.evaluation.metrics import calibration_bins, served_metrics
from counterpoise.evaluation.results import Difference, Evaluation, ModelEvaluation
from counterpoise.evaluation.scored import ScoredRows
from counterpoise.evaluation.segments import disparities_of, segments_of
from counterpoise.evaluation.specs import MAX_MODELS, EvaluationSpec
from counterpoise.evaluation.weak_spots import weak_spots
from counterpoise.scoring import Model
from counterpoise.tables import Table, match_names
from counterpoise.tables.lazy import LazyTable
from counterpoise.tables.reading import open_lazily
from counterpoise.types import Indices, Progress, no_progress
from counterpoise.validation.large_tables import draw_sample, read_if_small, read_whole
from counterpoise.validation.sample_design import SampleSpec

# With no `by`, weak spots are sought in this many of the columns that matter most to the model.
N_SEARCHED_COLUMNS = 5
MAX_SCORES = 200_000_000


def evaluate_models(
    models: Model | Mapping[str, Model],
    data: Any,
    *,
    progress: Progress = no_progress,
    memory_bytes: int | None = None,
    **settings: Any,
) -> Evaluation:
    """Judge models on rows whose true answers are known.

    Parameters
    ----------
    models : Model, or dict of Model by name
        They share one target, and the first is the baseline.
    data : path, frame, dict of columns, list of dicts or Table
        The rows, with the target column.
    memory_bytes : int, optional
        A limit that `memory_budget_mb` cannot lift. By default, the machine's.
    **settings
        The fields of `EvaluationSpec`, such as `by`.

    Examples
    --------
    >>> from counterpoise import evaluate_models, train
    >>> past, later = ({"x": x, "y": x > 1} for x in np.random.default_rng(0).normal(size=(2, 300)))
    >>> model = train(past, "y", pipeline={"learner": {"name": "linear"}}).model
    >>> round(evaluate_models(model, later).models[0].metrics["roc_auc"].value, 2)
    1.0
    """
    named = {"model": models} if isinstance(models, Model) else dict(models)
    spec = EvaluationSpec(**settings)
    with open_lazily(data) as rows:
        check_evaluation(named, Table(pl.DataFrame(), rows.columns), spec)
        table = read_labelled(rows, named.values(), spec, progress, memory_bytes)
    _check_size(table, next(iter(named.values())))
    if (rule := spec.decision) is not None:
        named = {name: at.with_policy(policy_for(at, rule)) for name, at in named.items()}
    first = next(iter(named.values()))
    labelled = LabelledTable.of(first, table, spec)
    searched = [name for name in first.importance if name in table.frame.columns]
    cuts = [
        cut(labelled.table, name)
        for name in dict.fromkeys(spec.by or searched[:N_SEARCHED_COLUMNS])
    ]
    warnings = [*labelled.warnings, *(text for each in cuts if spec.by for text in each.warnings)]
    relevance = None if first.classes else relevance_of(first)
    found: list[ModelEvaluation] = []
    count = labelled.table.count
    differences, baseline = [], None
    for done, (name, model) in enumerate(named.items()):
        progress(done / len(named), f"Judging {name}")
        scored, n_training_rows = labelled.scored_by(model, name, spec.top, warnings)
        found.append(_judged(name, scored, n_training_rows, cuts, bool(spec.by), relevance, count))
        if baseline is None:
            baseline = scored
        else:
            paired = paired_differences(scored, baseline)
            differences.append(Difference(model=name, baseline=found[0].model, metrics=paired))
    return Evaluation(
        task=first.task,
        target=first.target,
        n_rows=table.count(labelled.rows),
        models=found,
        differences=differences,
        findings=findings_of(found, differences),
        warnings=list(dict.fromkeys(warnings)),
    )


def check_evaluation(models: Mapping[str, Model], table: Table, spec: EvaluationSpec) -> None:
    """Refuse what cannot work, from the columns' names alone."""
    if not 1 <= len(models) <= MAX_MODELS:
        raise InputError(f"Give from 1 to {MAX_MODELS} models.")
    (first_name, first), *others = models.items()
    for name, model in others:
        if _goal(model) != _goal(first):
            raise InputError(
                f"The models must predict the same thing, but {first_name} predicts "
                f"{_goal(first)} and {name} {_goal(model)}."
            )
    target_column(first, [column.name for column in table.columns])
    for name in filter(None, (*spec.by, spec.weight, spec.group)):
        table.column(name)
    _check_size(table, first)


def _check_size(table: Table, model: Model) -> None:
    if table.n_rows * len(model.classes) > MAX_SCORES:
        raise LimitError(
            f"{table.n_rows:,} rows of {len(model.classes):,} classes are more than the "
            f"{MAX_SCORES:,} probabilities that an evaluation may hold. Lower `memory_budget_mb`, "
            "which takes a sample of the rows."
        )


def _goal(model: Model) -> str:
    if not model.classes:
        return f"the number {model.target!r}"
    positive = model.classes[model.positive or 0]
    return f"{model.target!r} as one of {list(model.classes)}, finding {positive!r}"


def _judged(
    name: str,
    scored: ScoredRows,
    n_training_rows: int | None,
    cuts: list[Segmentation],
    lists_segments: bool,
    relevance: Relevance | None,
    count: Callable[[Indices], int],
) -> ModelEvaluation:
    metrics = served_metrics(scored, relevance)
    columns = [segments_of(scored, each, list(metrics), relevance, count) for each in cuts]
    listed = columns if lists_segments else []
    return ModelEvaluation(
        model=name,
        decision=scored.policy.describe(),
        n_training_rows=n_training_rows,
        metrics=metrics,
        calibration=calibration_bins(scored, count),
        segments=[segment for segments in listed for segment in segments],
        disparities=[each for segments in listed for each in disparities_of(segments)],
        weak_spots=weak_spots(columns),
    )


def read_labelled(
    table: LazyTable,
    models: Collection[Model],
    spec: EvaluationSpec,
    progress: Progress,
    memory_bytes: int | None = None,
) -> Table:
    """The whole table, or its rare rows and a weighted sample of the rest."""
    advice = "Send a shorter stretch of time."
    if any(model.history is not None for model in models):
        return read_whole(table, "A model with history", advice, memory_bytes)
    if spec.top is not None:
        return read_whole(table, "`top`", advice, memory_bytes)
    first = next(iter(models))
    weight = spec.weight or role_column(first, "weight")
    relevance = None
    if not first.classes:
        curve = relevance_of(first)
        relevance = RelevanceSpec(points=[[*p] for p in curve.points], threshold=curve.threshold)
    wanted = SampleSpec.of(
        spec,
        memory_bytes,
        target=target_column(first, table.names),
        weight=weight and match_names([weight], table.names).get(weight),
        task=first.task,
        relevance=relevance,
    )
    return read_if_small(table, wanted) or draw_sample(table, wanted, progress)
