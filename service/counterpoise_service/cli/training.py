"""The commands that make a model and use it."""

from dataclasses import asdict
from typing import Annotated

from counterpoise.errors import CounterpoiseError
from counterpoise_service.cli.connecting import connected, uploaded
from counterpoise_service.cli.options import (
    AsJson,
    DecisionRule,
    Extra,
    Ignore,
    Place,
    Positive,
    Reading,
    Relevance,
    Seed,
    Structure,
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

# The fields of a request to train that a profile of the same table shares.
PROFILED = ("task", "positive", "relevance", "seed")


def train(
    file: TableFile,
    target: Target,
    structure: Structure,
    place: Place,
    reading: Reading,
    name: Annotated[str | None, flag("--name", "The model's name; default: the file's.")] = None,
    time_budget: Annotated[
        float | None, flag("--time-budget", "The most seconds to train for; default: 60.")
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
    positive: Positive = None,
    task: TaskName = None,
    metric: Annotated[str | None, flag("--metric", "What ranks the candidates.")] = None,
    decision: DecisionRule = None,
    relevance: Relevance = None,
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
        pipeline=given(
            resampler=method(resampler), learner=method(learner), weighting=parameters(weighting)
        )
        or None,
        positive=positive,
        task=task,
        metric=metric,
        decision=rule(decision),
        relevance=parameters(relevance),
        ignore=ignore,
        seed=seed,
        **asdict(structure),
    ) | fields(extra)
    with connected(place, "model") as client:
        from counterpoise_service.cli import printing, reports

        with uploaded(client, file, reading) as dataset:
            model = client.train(dataset, target, **options)
        if as_json:
            printing.show(model, reports.model, as_json)
            return
        reports.dataset(dataset)
        if with_profile:
            roles = given(group=structure.group, weight=structure.weight).values()
            alike = {name: options[name] for name in PROFILED if name in options}
            try:
                profile = client.profile(dataset, target, **alike, ignore=[*(ignore or []), *roles])
            except CounterpoiseError as error:
                printing.warn([f"The table could not be profiled. {error}"])
            else:
                told = [finding for finding in profile.findings if finding not in model.warnings]
                printing.bullets("About the table", told)
        reports.model(model)
        printing.heading("Stored as")
        print(f"{model.name}:{model.version}")
