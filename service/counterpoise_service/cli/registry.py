"""The commands that promote, export and import models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from counterpoise.errors import InputError
from counterpoise_service.cli import printing, reports
from counterpoise_service.cli.connecting import connected
from counterpoise_service.cli.options import (
    AsJson,
    ConnectionFlags,
    ModelReference,
    file_argument,
    flag,
)
from counterpoise_service.cli.output import check_folder, write

if TYPE_CHECKING:
    from counterpoise_service.models.schemas import Change
    from counterpoise_service.registry.schemas import Alias

# Any other ending promises a format, such as ONNX or a pickle, that the file would not have.
SUFFIXES = {
    "counterpoise": (".model", ".zip", ".counterpoise", ".bin", ""),
    "joblib": (".joblib",),
    "mlflow": (".zip",),
}

AliasName = Annotated[str, typer.Argument(help="As in production; then use name:production.")]


def promote(model: ModelReference, alias: AliasName, place: ConnectionFlags) -> None:
    """Point an alias at this version."""
    with connected(place) as client:
        found = client.models.promote(model, alias)
    _show_move(found)


def roll_back(
    model: ModelReference,
    alias: AliasName,
    place: ConnectionFlags,
    leaving: Annotated[
        int | None, flag("--leaving", "The version to leave; needed for a second rollback.")
    ] = None,
) -> None:
    """Point an alias at the version that it meant before."""
    with connected(place) as client:
        found = client.models.roll_back(model, alias, leaving)
    _show_move(found)


def delete_alias(model: ModelReference, alias: AliasName, place: ConnectionFlags) -> None:
    """Remove an alias. Its version is kept."""
    with connected(place) as client:
        client.models.delete_alias(model, alias)


def history(model: ModelReference, place: ConnectionFlags, as_json: AsJson = False) -> None:
    """List who changed a name's versions, decisions and aliases, and when."""
    with connected(place) as client:
        found = client.models.history(model)
    printing.show(found, _show_audit_log, as_json)


def lineage(model: ModelReference, place: ConnectionFlags) -> None:
    """Print what a model was made from, as JSON."""
    with connected(place) as client:
        found = client.models.lineage(model)
    printing.show_json(found)


def export_model(
    model: ModelReference,
    output: Annotated[
        Path,
        flag(
            "--output", "The new file: .model, or .joblib for an estimator.", "-o", dir_okay=False
        ),
    ],
    place: ConnectionFlags,
    format: Annotated[
        str | None, flag("--format", "counterpoise, joblib or mlflow; default: by the ending.")
    ] = None,
) -> None:
    """Write a model's file, a scikit-learn estimator, or an MLflow model."""
    check_folder(output)
    suffix = output.suffix.lower()
    if format not in (None, *SUFFIXES):
        raise InputError(f"--format is one of {', '.join(SUFFIXES)}, not {format!r}.")
    fitting = [name for name, ends in SUFFIXES.items() if suffix in ends and format in (None, name)]
    if not fitting:
        raise InputError(
            f"The model cannot be written as {suffix or 'that'}. Name the file .model for "
            "Counterpoise's own format, .joblib for an estimator, or .zip with --format mlflow."
        )
    with connected(place) as client:
        write([client.models.export(model, fitting[0])], output)


def import_model(
    file: Annotated[Path, file_argument("An exported model; never a pickle.")],
    place: ConnectionFlags,
    name: Annotated[
        str | None, flag("--name", "The model's name; default: the one it had.")
    ] = None,
) -> None:
    """Check an exported model and store it as a new version."""
    with connected(place) as client:
        found = client.models.import_file(file, name)
    print(f"{found.name}:{found.version}")


def _show_move(found: "Alias") -> None:
    print(f"{found.name}:{found.alias} is {found.name}:{found.version}")
    printing.warn(found.warnings)
    if found.left is not None:
        printing.note(f"It has left {found.name}:{found.left}.")


def _show_audit_log(changes: list["Change"]) -> None:
    rows = [
        (
            f"{change.created_at:%F %T}",
            change.by or "-",
            change.action.replace("_", " "),
            f"{change.name}:{change.version}",
            change.alias,
            change.left and f"{change.name}:{change.left}",
            change.decision and reports.decision_in_words(change.decision),
        )
        for change in changes
    ]
    header = ["when (UTC)", "by", "change", "version", "alias", "left", "decision"]
    printing.table("Audit log", header, rows)
