"""Check a comparison, and run every pipeline on every table."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import product

import numpy as np

from counterpoise.errors import InputError, LimitError
from counterpoise.method import MethodSpec
from counterpoise.notices import Notice, said_of
from counterpoise.search.comparison.analysing import analyse
from counterpoise.search.comparison.benchmark import Benchmark, RepeatScores, problems_for
from counterpoise.search.comparison.results import Comparison, Score
from counterpoise.search.comparison.specs import CompareSpec, Entrant
from counterpoise.search.parallel import Workers, fits_at_once
from counterpoise.search.pipeline import check_pipeline, describe
from counterpoise.tables import Table
from counterpoise.types import Progress, Task, no_progress
from counterpoise.validation.roles import refuse_resampled, usable_rows
from counterpoise.validation.structure import given_structure
from counterpoise.wording import quoted

MAX_FITS = 200_000


def check_comparison(tables: Mapping[str, Table], spec: CompareSpec) -> None:
    """Raise an `InputError` for what can be known wrong from `spec.named_columns` alone."""
    n_fits = len(tables) * len(spec.pipelines) * spec.protocol.repeats * spec.protocol.folds
    if not n_fits:
        raise InputError("A comparison needs at least one dataset.")
    if n_fits > MAX_FITS:
        raise LimitError(
            f"The comparison would take {n_fits:,} fits, and the limit is {MAX_FITS:,}. "
            "Use fewer datasets, pipelines or repeats."
        )
    tasks: dict[Task, str] = {}
    for name, table in tables.items():
        with _about(f"Dataset {quoted(name)}"):
            refuse_resampled(table)
            for column in (*spec.named_columns, *spec.ignore):
                table.column(column)
            usable = usable_rows(table, spec)[0]
            problem = problems_for(usable, spec)[0]
            given_structure(usable, spec, problem.labels, spec.protocol.folds)
            tasks.setdefault(problem.task, name)
    if len(tasks) > 1:
        found = " and ".join(f"{task} in {quoted(name)}" for task, name in tasks.items())
        raise InputError(f"The target calls for {found}. Set `task`, or compare them apart.")
    for name, pipeline in _named(spec.pipelines).items():
        with _about(f"Pipeline {quoted(name)}"):
            check_pipeline(pipeline, next(iter(tasks)))


def compare(
    tables: Mapping[str, Table],
    spec: CompareSpec,
    progress: Progress = no_progress,
    scheduler: str | None = None,
) -> Comparison:
    """Cross-validate each pipeline on each of the named tables, and test the differences."""
    check_comparison(tables, spec)
    pipelines, holdouts = _named(spec.pipelines), {}
    scores: dict[str, list[Score]] = {}
    seconds, warnings = dict.fromkeys(pipelines, 0.0), []
    for n_done, (dataset, table) in enumerate(tables.items()):
        with _about(f"Dataset {quoted(dataset)}"):
            benchmark = Benchmark.of(table, spec)
        repeats, holdouts[dataset] = benchmark.repeats, benchmark.holdout
        warnings += [said_of(dataset, warning) for warning in benchmark.warnings]
        most = fits_at_once(benchmark.data.X, spec.memory_budget_mb)
        with Workers(benchmark, scheduler, most=most) as workers:
            outcomes = workers.map(Benchmark.run, product(pipelines.values(), repeats))
            for at, name in enumerate(pipelines):
                progress((n_done + at / len(pipelines)) / len(tables), f"{name} on {dataset}")
                own = [next(outcomes) for _ in repeats]
                seconds[name] += sum(outcome.seconds for outcome in own)
                warnings += [said_of(f"{dataset}, {name}", w) for o in own for w in o.warnings]
                for column, problem in enumerate(benchmark.problems):
                    scores.setdefault(problem.metric, []).append(_score(dataset, name, own, column))
    first, *others = (
        analyse(metric, own, benchmark.n_folds, spec.alpha) for metric, own in scores.items()
    )
    left_out = [
        Notice(
            "dataset_unranked",
            f"{score.dataset} counts in no rank or test, since {score.pipeline} has no score on "
            f"it. {score.reason}",
            dataset=score.dataset,
            pipeline=score.pipeline,
        )
        for score in first.scores
        if score.value is None
    ]
    return Comparison(
        **dict(first),
        task=benchmark.problems[0].task,
        target=spec.target,
        protocol=spec.protocol,
        alpha=spec.alpha,
        datasets=list(tables),
        validation=holdouts,
        pipelines=[p.model_copy(update={"name": name}) for name, p in pipelines.items()],
        seconds=seconds,
        other_metrics={analysis.metric: analysis for analysis in others},
        warnings=list(dict.fromkeys(left_out + warnings)),
    )


def _score(dataset: str, pipeline: str, outcomes: Sequence[RepeatScores], column: int) -> Score:
    folds = np.concatenate([outcome.scores[:, column] for outcome in outcomes])
    is_defined = np.isfinite(folds)
    reason = next((outcome.failure for outcome in outcomes if outcome.failure), None)
    if reason is None and not is_defined.any():
        reason = "No fold holds enough rare rows to define the metric."
    return Score(
        dataset=dataset,
        pipeline=pipeline,
        value=None if reason else folds[is_defined].mean(),
        folds=[value if known else None for value, known in zip(folds, is_defined, strict=True)],
        reason=reason,
    )


def _named(pipelines: Sequence[Entrant]) -> dict[str, Entrant]:
    """Pipelines of the same methods are told apart by their parameters."""
    short = Counter(pipeline.name or describe(pipeline) for pipeline in pipelines)
    named: dict[str, Entrant] = {}
    for pipeline in pipelines:
        name = pipeline.name or describe(pipeline)
        if short[name] > 1 and pipeline.name is None:
            spelt = (_spelt_out(pipeline.resampler), _spelt_out(pipeline.learner))
            name = " + ".join(spelt).removeprefix("none + ")
        if name in named:
            raise InputError(f"Pipeline {quoted(name)} is given twice. Give each its own `name`.")
        named[name] = pipeline
    return named


def _spelt_out(method: MethodSpec) -> str:
    params = ", ".join(f"{name}={value}" for name, value in method.params.items())
    return f"{method.name}({params})" if params else method.name


@contextmanager
def _about(subject: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{subject}: {error}") from None
