"""The commands that promote, export and import models."""

from pathlib import Path
from typing import Annotated

import typer

from counterpoise_service.cli import printing
from counterpoise_service.cli.connecting import connected
from counterpoise_service.cli.options import ModelReference, Place, file_argument, flag
from counterpoise_service.cli.output import check_folder, write

AliasName = Annotated[str, typer.Argument(help="As in production; then use name:production.")]


def promote(model: ModelReference, alias: AliasName, place: Place) -> None:
    """Point an alias at this version."""
    with connected(place) as client:
        found = client.models.promote(model, alias)
    print(f"{found.name}:{found.alias} is {found.name}:{found.version}")


def roll_back(model: ModelReference, alias: AliasName, place: Place) -> None:
    """Point an alias at the version that it meant before."""
    with connected(place) as client:
        found = client.models.roll_back(model, alias)
    print(f"{found.name}:{found.alias} is {found.name}:{found.version}")


def delete_alias(model: ModelReference, alias: AliasName, place: Place) -> None:
    """Remove an alias. Its version is kept."""
    with connected(place) as client:
        client.models.delete_alias(model, alias)


def lineage(model: ModelReference, place: Place) -> None:
    """Print what a model was made from, as JSON."""
    with connected(place) as client:
        found = client.models.lineage(model)
    printing.show_json(found)


def export_model(
    model: ModelReference,
    output: Annotated[
        Path,
        flag(
            "--output", "The new file; one named .joblib gets an estimator.", "-o", dir_okay=False
        ),
    ],
    place: Place,
) -> None:
    """Write a model's file, or a scikit-learn estimator."""
    check_folder(output)
    format = "joblib" if output.suffix.lower() == ".joblib" else "counterpoise"
    with connected(place) as client:
        write([client.models.export(model, format)], output)


def import_model(
    file: Annotated[Path, file_argument("An exported model; never a pickle.")],
    place: Place,
    name: Annotated[str | None, flag("--name", "The model's name; default: its dataset's.")] = None,
) -> None:
    """Check an exported model and store it as a new version."""
    with connected(place) as client:
        found = client.models.import_file(file, name)
    print(f"{found.name}:{found.version}")
