"""The commands that examine or rebalance tables."""

from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from typing import Annotated

from counterpoise_service.cli import printing, reports
from counterpoise_service.cli.connecting import connected, uploaded
from counterpoise_service.cli.locations import table_argument
from counterpoise_service.cli.options import (
    AsJson,
    ConnectionFlags,
    Extra,
    Ignore,
    Positive,
    ReadFlags,
    Relevance,
    Seed,
    StructureFlags,
    TableFile,
    Target,
    TaskName,
    Weight,
    column_flag,
    fields,
    flag,
    given,
    method,
    parameters,
    pipeline,
)
from counterpoise_service.cli.output import Output, format_of, write


def profile(
    file: TableFile,
    target: Target,
    structure: StructureFlags,
    place: ConnectionFlags,
    reading: ReadFlags,
    positive: Positive = None,
    task: TaskName = None,
    relevance: Relevance = None,
    ignore: Ignore = None,
    seed: Seed = None,
    extra: Extra = None,
    as_json: AsJson = False,
) -> None:
    """Say why a table is hard, and what to try on it."""
    options = given(
        positive=positive,
        task=task,
        relevance=parameters(relevance),
        ignore=ignore,
        seed=seed,
        **asdict(structure),
    ) | fields(extra)
    with connected(place, "profile") as client, uploaded(client, file, reading) as dataset:
        found = client.profile(dataset, target, **options)
    printing.show(found, reports.profile, as_json)


def resample(
    file: TableFile,
    target: Target,
    place: ConnectionFlags,
    reading: ReadFlags,
    resampler: Annotated[
        str | None,
        flag("--resampler", "As in kinos or smote:k=3,ratio=0.5; default: smote or smoter."),
    ] = None,
    output: Output = None,
    task: TaskName = None,
    ignore: Ignore = None,
    weight: Weight = None,
    seed: Seed = None,
    extra: Extra = None,
    as_json: AsJson = False,
) -> None:
    """Rebalance a table. Each new row says which rows it came from."""
    format = format_of(output, file)
    options = given(
        resampler=method(resampler), task=task, ignore=ignore, weight=weight, seed=seed
    ) | fields(extra)
    with connected(place, "resampling") as client:
        with uploaded(client, file, reading) as dataset:
            found = client.resample(dataset, target, **options)
        if output:
            write(client.download(found.dataset_id, format), output)
    printing.show(found, partial(reports.resampling, output=output), as_json)


def outliers(
    file: TableFile,
    place: ConnectionFlags,
    reading: ReadFlags,
    target: Annotated[
        str | None, column_flag("--target", "Compare each row with its own class.", "-t")
    ] = None,
    method: Annotated[str | None, flag("--method", "ecodb (the default), codb or forest.")] = None,
    top: Annotated[
        int | None, flag("--top", "Rows to list, besides three of each class; default: 20.")
    ] = None,
    ignore: Ignore = None,
    seed: Seed = None,
    extra: Extra = None,
    as_json: AsJson = False,
) -> None:
    """List the rows that are unusual for the table or for their own class, and why."""
    options = given(method=method, top=top, ignore=ignore, seed=seed) | fields(extra)
    with connected(place, "outliers") as client, uploaded(client, file, reading) as dataset:
        found = client.find_outliers(dataset, target, **options)
    printing.show(found, reports.outliers, as_json)


def compare(
    files: Annotated[list[str], table_argument("Tables that all have the target column.")],
    target: Target,
    pipelines: Annotated[
        list[str],
        flag(
            "--pipeline",
            "Two or more, as in linear or smote:k=3+random_forest.",
            metavar="PIPELINE",
        ),
    ],
    structure: StructureFlags,
    place: ConnectionFlags,
    reading: ReadFlags,
    protocol: Annotated[str | None, flag("--protocol", "Repeats and folds; default: 5x2.")] = None,
    metric: Annotated[
        str | None, flag("--metric", "What decides; default: average_precision, or sera.")
    ] = None,
    positive: Positive = None,
    task: TaskName = None,
    ignore: Ignore = None,
    seed: Seed = None,
    extra: Extra = None,
    as_json: AsJson = False,
) -> None:
    """Rank pipelines across tables, and test their differences."""
    options = given(
        pipelines=[pipeline(text) for text in pipelines],
        protocol=protocol,
        metric=metric,
        positive=positive,
        task=task,
        ignore=ignore,
        seed=seed,
        **asdict(structure),
    ) | fields(extra)
    with connected(place, "comparison") as client, ExitStack() as stack:
        datasets = [stack.enter_context(uploaded(client, file, reading)) for file in files]
        found = client.compare(datasets, target, **options)
    printing.show(found, reports.comparison, as_json)
