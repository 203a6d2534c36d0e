"""The command that retrains a model in one step."""

from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from counterpoise.errors import InputError
from counterpoise_service.cli import printing
from counterpoise_service.cli.connecting import connected, uploaded
from counterpoise_service.cli.locations import table_argument
from counterpoise_service.cli.monitoring import FINDINGS_STATUS
from counterpoise_service.cli.options import (
    AsJson,
    ConnectionFlags,
    ModelReference,
    ReadFlags,
    flag,
    given,
)
from counterpoise_service.cli.streams import LabelDelay, Since

if TYPE_CHECKING:
    from counterpoise_service.retraining.schemas import Retrained


def retrain(
    model: ModelReference,
    place: ConnectionFlags,
    reading: ReadFlags,
    file: Annotated[Any, table_argument("Old and new rows; default: the stream.")] = None,
    stream: Annotated[
        str | None, flag("--stream", "Learn from this stream; default: the one it answers.")
    ] = None,
    dataset: Annotated[str | None, flag("--dataset", "Learn from this stored dataset.")] = None,
    alias: Annotated[
        str | None, flag("--alias", "Take over this alias, unless the result is worse.")
    ] = None,
    holdout: Annotated[
        float | None, flag("--holdout", "The share of the new rows to compare on; default: 1/3.")
    ] = None,
    tolerance: Annotated[
        float | None, flag("--tolerance", "How much of the metric may be lost; default: 0.")
    ] = None,
    time_budget: Annotated[
        float | None, flag("--time-budget", "Seconds; default: as the first time.")
    ] = None,
    label_delay: LabelDelay = None,
    since: Since = None,
    as_json: AsJson = False,
) -> None:
    """Repeat a model's request on newer rows. Exits with 3 if the result is worse or unproven."""
    if file and (stream or dataset):
        raise InputError("Give a file, --stream or --dataset, and only one of them.")
    with connected(place, "retraining") as client, ExitStack() as stack:
        if file:
            dataset = stack.enter_context(uploaded(client, file, reading)).id
        options = given(
            stream=stream,
            dataset_id=dataset,
            alias=alias,
            holdout=holdout,
            tolerance=tolerance,
            time_budget_s=time_budget,
            label_delay=label_delay,
            since=since,
        )
        found = client.retrain(model, **options)
    printing.show(found, partial(_show, alias=alias), as_json)
    if not found.retraining.is_not_worse:
        raise typer.Exit(FINDINGS_STATUS)


def _show(found: "Retrained", alias: str | None) -> None:
    printing.warn(found.warnings)
    printing.paragraph(found.retraining.verdict)
    if alias is not None:
        has_moved = alias in found.aliases
        printing.line(
            f"{found.name}:{alias} {'is the new version' if has_moved else 'has not moved'}."
        )
    printing.line(f"{found.name}:{found.version}")
