"""The command that makes a model."""

from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from counterpoise.errors import CounterpoiseError
from counterpoise_service.cli import printing, reports
from counterpoise_service.cli.connecting import connected, uploaded
from counterpoise_service.cli.options import (
    AsJson,
    ConnectionFlags,
    DecisionRule,
    Extra,
    ForecastFlags,
    HistoryFlags,
    Ignore,
    Positive,
    ReadFlags,
    Relevance,
    Seed,
    StructureFlags,
    TableFile,
    Target,
    TaskName,
    fields,
    flag,
    given,
    method,
    parameters,
    rule,
)
from counterpoise_service.cli.stored import classes_of

if TYPE_CHECKING:
    from counterpoise_service.client import Client
    from counterpoise_service.datasets.schemas import Dataset

# The fields of a request to train that a profile of the same table shares.
PROFILED = (
    *("task", "positive", "relevance", "seed", "ignore", "memory_budget_mb"),
    *asdict(StructureFlags()),
)


def train(
    file: TableFile,
    target: Target,
    structure: StructureFlags,
    history: HistoryFlags,
    forecast: ForecastFlags,
    place: ConnectionFlags,
    reading: ReadFlags,
    name: Annotated[str | None, flag("--name", "The model's name; default: the file's.")] = None,
    time_budget: Annotated[
        float | None, flag("--time-budget", "The most seconds to train for; default: 60.")
    ] = None,
    memory_budget: Annotated[
        float | None, flag("--memory-budget", "The MB of memory to stay within; default: 4000.")
    ] = None,
    learner: Annotated[
        str | None, flag("--learner", "Skip the search, as in linear:C=0.1.")
    ] = None,
    resampler: Annotated[
        str | None, flag("--resampler", "Skip the search, as in smote:k=3,ratio=0.5.")
    ] = None,
    weighting: Annotated[
        str | None, flag("--weighting", "Regression: skip the search, as in relevance=true.")
    ] = None,
    score: Annotated[
        list[str] | None,
        flag(
            "--score",
            "Train nothing: calibrate these scores. For several classes, repeat as LABEL=COLUMN.",
            metavar="COLUMN",
        ),
    ] = None,
    positive: Positive = None,
    task: TaskName = None,
    metric: Annotated[
        str | None, flag("--metric", "What ranks pipelines; default: average_precision, or rmse.")
    ] = None,
    decision: DecisionRule = None,
    relevance: Relevance = None,
    monotone: Annotated[
        list[str] | None,
        flag("--monotone", "Let risk only rise (1) or fall (-1) with it.", metavar="COLUMN=1"),
    ] = None,
    ignore: Ignore = None,
    seed: Seed = None,
    extra: Extra = None,
    with_profile: Annotated[
        bool, flag("--profile/--no-profile", "Also say why the table is hard.")
    ] = True,
    as_json: AsJson = False,
) -> None:
    """Upload, profile and train. The report's last line is the model's name."""
    options = given(
        name=name,
        time_budget_s=time_budget,
        memory_budget_mb=memory_budget,
        pipeline=given(
            resampler=method(resampler), learner=method(learner), weighting=parameters(weighting)
        )
        or None,
        score=_score(score),
        positive=positive,
        task=task,
        metric=metric,
        decision=rule(decision),
        relevance=parameters(relevance),
        monotone=fields(monotone) or None,
        ignore=ignore,
        seed=seed,
        history=history.request(),
        **asdict(structure),
        **asdict(forecast),
    ) | fields(extra)
    with connected(place, "model") as client:
        with uploaded(client, file, reading) as dataset:
            model = client.train(dataset, target, **options)
        is_profiled = with_profile and not as_json and not score
        findings = _findings(client, dataset, target, options) if is_profiled else []
        classes = [] if as_json else classes_of(client, model)
    report = partial(reports.training, dataset=dataset, findings=findings, classes=classes)
    printing.show(model, report, as_json)


def _score(texts: list[str] | None) -> str | dict[str, str] | None:
    if not texts or len(texts) == 1:
        return texts[0] if texts else None
    return {label: column for label, _, column in (text.partition("=") for text in texts)}


def _findings(
    client: "Client", dataset: "Dataset", target: str, options: dict[str, Any]
) -> list[str]:
    """What a profile says of the table as it was trained on. The model stands without it."""
    alike = {name: options[name] for name in PROFILED if name in options}
    try:
        return client.profile(dataset, target, trial_fits=False, **alike).findings
    except CounterpoiseError as error:
        printing.warn([f"The table could not be profiled. {error}"])
        return []
