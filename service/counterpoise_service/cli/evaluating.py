"""The commands that judge a model on a test file, and write its validation document."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from counterpoise_service.cli import printing
from counterpoise_service.cli.connecting import connected, uploaded
from counterpoise_service.cli.options import (
    AsJson,
    ConnectionFlags,
    DecisionRule,
    Extra,
    ModelReference,
    Per,
    ReadFlags,
    TableFile,
    Weight,
    column_flag,
    fields,
    flag,
    given,
    rule,
)

if TYPE_CHECKING:
    from counterpoise_service.evaluations.schemas import Evaluation


def evaluate(
    models: Annotated[
        list[str], typer.Argument(help="One or more; the others are compared with the first.")
    ],
    file: TableFile,
    place: ConnectionFlags,
    reading: ReadFlags,
    by: Annotated[
        list[str] | None, column_flag("--by", "Show the segments of a column; repeat for more.")
    ] = None,
    top: Annotated[int | None, flag("--top", "Add precision and recall at so many rows.")] = None,
    per: Per = None,
    decision: DecisionRule = None,
    weight: Weight = None,
    extra: Extra = None,
    as_json: AsJson = False,
) -> None:
    """Judge models on a file that holds the true answers."""
    ranking = given(n=top, per=per) or None
    options = given(by=by, top=ranking, decision=rule(decision), weight=weight) | fields(extra)
    with connected(place, "evaluation") as client, uploaded(client, file, reading) as dataset:
        found = client.evaluate(models, dataset, **options)
    printing.show(found, _show_evaluation, as_json)


def document(
    model: ModelReference,
    place: ConnectionFlags,
    output: Annotated[Path, flag("--output", "The HTML file to write.", "-o")],
    evaluation: Annotated[
        str | None, flag("--evaluation", "The id of the test to show; default: the latest.")
    ] = None,
) -> None:
    """Write a model's validation document, as one HTML file."""
    with connected(place) as client:
        output.write_bytes(client.document(model, evaluation))


def _show_evaluation(found: "Evaluation") -> None:
    printing.sections(found.sections())
    printing.heading(f"Evaluation {found.id}")
