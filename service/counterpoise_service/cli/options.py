"""Flags, and the groups of flags that several commands share."""

import inspect
import json
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from counterpoise.errors import InputError
from counterpoise_service.cli.locations import table_argument

# The parameters that hold another method.
NESTING = ("oversampler", "learner")


def flag(name: str, help: str, *aliases: str, **options: Any) -> Any:
    """An option `--name` that is also read from `COUNTERPOISE_NAME`."""
    variable = "COUNTERPOISE_" + name.partition("/")[0].removeprefix("--").replace("-", "_").upper()
    return typer.Option(name, *aliases, help=help, envvar=variable, show_envvar=False, **options)


def column_flag(name: str, help: str, *aliases: str) -> Any:
    return flag(name, help, *aliases, metavar="COLUMN")


def file_argument(help: str) -> Any:
    return typer.Argument(help=help, exists=True, dir_okay=False, readable=True)


TableFile = Annotated[
    Any, table_argument("A table's file, a folder, a quoted pattern, or an address such as s3://.")
]
Target = Annotated[str, column_flag("--target", "The column to predict.", "-t")]
Ignore = Annotated[
    list[str] | None, column_flag("--ignore", "Leave a column out; repeat for more.")
]
Positive = Annotated[str | None, flag("--positive", "The class of interest; default: the rarest.")]
TaskName = Annotated[str | None, flag("--task", "classification or regression; default: inferred.")]
Weight = Annotated[str | None, column_flag("--weight", "The column of row weights.")]
Seed = Annotated[int | None, flag("--seed", "Fixes every random choice.")]
ModelReference = Annotated[str, typer.Argument(help="A name, name:version, name:alias or id.")]
Threshold = Annotated[float | None, flag("--threshold", "Flag rows from this probability up.")]
DecisionRule = Annotated[
    str | None, flag("--decision", "As in f_beta:beta=2 or min_recall:value=0.9.", metavar="RULE")
]
Relevance = Annotated[
    str | None, flag("--relevance", "Regression: which values are rare, as in tails=high.")
]
Preview = Annotated[bool, flag("--preview", "Show the outcome, and change nothing.")]
Per = Annotated[
    list[str] | None, column_flag("--per", "Take the top of each day or value of this column.")
]
AsJson = Annotated[bool, flag("--json", "Print JSON instead of a report.")]
Extra = Annotated[
    list[str] | None,
    flag("--set", "Any other field of the HTTP request.", metavar="FIELD=JSON"),
]


@dataclass
class StoreFlags:
    """Where the data lives."""

    data_dir: Annotated[
        Path | None, flag("--data-dir", "The local store's folder; default: ~/.counterpoise.")
    ] = None
    database_url: Annotated[
        str | None, flag("--database-url", "A database to use instead of SQLite in that folder.")
    ] = None


@dataclass
class ConnectionFlags(StoreFlags):
    """A local store, or a server."""

    url: Annotated[str | None, flag("--url", "Use this server instead of the local store.")] = None
    api_key: Annotated[str | None, flag("--api-key", "The key for that server.")] = None
    project: Annotated[
        str | None, flag("--project", "The project in the local store; default: default.")
    ] = None


@dataclass
class ReadFlags:
    """What a file leaves open."""

    types: Annotated[
        list[str] | None, flag("--type", "Override a column's type.", metavar="COLUMN=TYPE")
    ] = None
    separator: Annotated[
        str | None, flag("--separator", "The character between cells, or tab.")
    ] = None
    header: Annotated[
        bool | None, flag("--header/--no-header", "Whether the first row names the columns.")
    ] = None
    skip_rows: Annotated[int | None, flag("--skip-rows", "Lines above the table.")] = None
    sheet: Annotated[str | None, flag("--sheet", "The worksheet to read.")] = None
    encoding: Annotated[str | None, flag("--encoding", "The text encoding, as in cp1252.")] = None
    decimal: Annotated[str | None, flag("--decimal", "The decimal mark.")] = None
    day_first: Annotated[
        bool | None, flag("--day-first/--month-first", "How to read 01/02/2024.")
    ] = None
    missing: Annotated[
        list[str] | None, flag("--missing", "Another spelling of a missing value.", metavar="TEXT")
    ] = None
    placeholders: Annotated[
        bool | None,
        flag("--placeholders/--no-placeholders", "Whether a plain placeholder counts as missing."),
    ] = None

    def options(self) -> dict[str, Any]:
        types = dict(_pair(text, text.rpartition("="), "COLUMN=TYPE") for text in self.types or [])
        separator = "\t" if self.separator in ("tab", r"\t") else self.separator
        return given(**asdict(self) | {"types": types or None, "separator": separator})


@dataclass
class StructureFlags:
    """How rows relate to each other, which decides how they are held out."""

    validation: Annotated[
        str | None, flag("--validation", "shuffled, to look for no time order or subjects.")
    ] = None
    group: Annotated[str | None, column_flag("--group", "Test this column's groups whole.")] = None
    weight: Weight = None
    coordinates: Annotated[
        list[str] | None, column_flag("--coordinates", "A column of a position; test whole blocks.")
    ] = None
    time: Annotated[
        str | None, column_flag("--time", "Test only on later rows, by this column.")
    ] = None
    gap: Annotated[float | None, flag("--gap", "Time left out before each test.")] = None


@dataclass
class HistoryFlags:
    """What a model reads of earlier rows. Any of these flags turns history on."""

    history: Annotated[
        bool, flag("--history", "Learn from each card's, machine's or patient's earlier rows.")
    ] = False
    entities: Annotated[
        list[str] | None, column_flag("--entity", "History: a column whose values come back.")
    ] = None
    links: Annotated[
        list[str] | None,
        flag("--link", "History: two columns of one kind of thing.", metavar="COLUMN,COLUMN"),
    ] = None
    label_delay: Annotated[
        float | None, flag("--label-delay", "History: when a label is known; days for dates.")
    ] = None
    windows: Annotated[
        list[float] | None, flag("--window", "History: how far to look back; days for dates.")
    ] = None

    def request(self) -> dict[str, Any] | None:
        links = [link.split(",") for link in self.links] if self.links else None
        fields = given(
            entities=self.entities or None,
            links=links,
            label_delay=self.label_delay,
            windows=self.windows or None,
        )
        return fields if fields or self.history else None


@dataclass
class ForecastFlags:
    """What a forecaster reads of its own past."""

    lags: Annotated[int | None, flag("--lags", "Earlier values of the target to learn from.")] = (
        None
    )
    horizon: Annotated[float | None, flag("--horizon", "How far ahead to forecast.")] = None
    series: Annotated[
        str | None, column_flag("--series", "The column that tells series apart.")
    ] = None


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Offer each dataclass parameter of a command as that dataclass's flags."""
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def grouped(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{member: values.pop(member) for member in members[name]})
        command(**values)

    flat = [p for p in own if p.name not in groups]
    flat += [p for group in members.values() for p in group.values()]
    grouped.__annotations__ = {p.name: p.annotation for p in flat}
    signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])
    grouped.__signature__ = signature  # type: ignore[attr-defined]
    return grouped


def given(**values: Any) -> dict[str, Any]:
    """The values that the user set. The server has the defaults."""
    return {name: value for name, value in values.items() if value is not None}


def fields(assignments: list[str] | None) -> dict[str, Any]:
    """`name=value` pairs, where a value is JSON if it can be and otherwise text."""
    pairs = (_pair(text, text.partition("="), "NAME=VALUE") for text in assignments or [])
    return {name: _json_or_text(value) for name, value in pairs}


def parameters(text: str | None) -> dict[str, Any] | None:
    """`k=3,ratio=0.5`, or a JSON object."""
    if text is None:
        return None
    if not text.startswith("{"):
        # A comma inside a JSON value is followed by no `name=`.
        return fields(re.split(r",\s*(?=\w+=)", text) if text else [])
    try:
        return json.loads(text)
    except ValueError as error:
        raise InputError(f"{text!r} is not valid JSON: {error}.") from None


def method(text: str | None) -> dict[str, Any] | None:
    """A name, with parameters after a colon."""
    if text is None:
        return None
    name, _, rest = text.partition(":")
    params = parameters(rest) or {}
    named = {key: method(params[key]) for key in NESTING if isinstance(params.get(key), str)}
    return {"name": name, "params": params | named}


def pipeline(text: str) -> dict[str, Any]:
    """A learner, or `resampler+learner`."""
    *resampler, learner = re.split(r"\+(?=[a-z])", text, maxsplit=1)
    return given(resampler=method(resampler[0] if resampler else None), learner=method(learner))


def rule(text: str | None) -> dict[str, Any] | None:
    named = method(text)
    params = named["params"] if named else {}
    for name in ("false_positive", "false_negative"):
        # A cost from a column is written `amount`, or `0.6*amount`.
        if isinstance(cost := params.get(name), str):
            times, star, column = cost.partition("*")
            params[name] = (
                {"column": column, "times": _json_or_text(times)} if star else {"column": cost}
            )
    return named and {"rule": named["name"], **params}


def _pair(text: str, parts: tuple[str, str, str], form: str) -> tuple[str, str]:
    if not parts[1]:
        raise InputError(f"Write {text!r} as {form}.")
    return parts[0], parts[2]


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
