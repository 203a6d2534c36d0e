"""The commands that look after what is stored."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from counterpoise.errors import InputError
from counterpoise_service.cli import printing, reports
from counterpoise_service.cli.connecting import connected
from counterpoise_service.cli.options import (
    AsJson,
    ConnectionFlags,
    DecisionRule,
    ModelReference,
    Preview,
    ReadFlags,
    Threshold,
    flag,
    rule,
)

if TYPE_CHECKING:
    from counterpoise.decision import ClassFigures
    from counterpoise_service.client import Client
    from counterpoise_service.datasets.schemas import Dataset
    from counterpoise_service.models.schemas import DecisionPreview, Model


def list_models(
    place: ConnectionFlags,
    name: Annotated[str | None, flag("--name", "Only this name's versions.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the models, newest first."""
    with connected(place) as client:
        found = list(client.models.list(name=name))
    printing.show(found, reports.models, as_json)


def show_model(model: ModelReference, place: ConnectionFlags, as_json: AsJson = False) -> None:
    """Print a model's report."""
    with connected(place) as client:
        found = client.models.get(model)
        classes = [] if as_json else classes_of(client, found)
    printing.show(found, partial(reports.model, classes=classes), as_json)


def classes_of(client: "Client", model: "Model") -> list["ClassFigures"]:
    """With two classes, the model's own metrics say it all."""
    return client.models.classes(model) if len(model.classes) > 2 and model.metrics else []


def decide(
    model: ModelReference,
    place: ConnectionFlags,
    threshold: Threshold = None,
    decision: DecisionRule = None,
    preview: Preview = False,
    as_json: AsJson = False,
) -> None:
    """Move a model's default decision, without retraining."""
    if (threshold is None) == (decision is None):
        raise InputError("Give either --threshold or --decision.")
    wanted = rule(decision) or {"rule": "threshold", "value": threshold}
    with connected(place) as client:
        if preview:
            printing.show(client.models.preview_decision(model, wanted), _show_preview, as_json)
            return
        id = client.models.get(model).id
        found = client.set_decision(id, wanted)
        decided = client.models.get(id)
    printing.show(found, partial(reports.decision, decided=decided), as_json)


def _show_preview(found: "DecisionPreview") -> None:
    printing.paragraph(reports.decision_in_words(found.decision))
    reports.metrics("On held-out rows", found.metrics)
    printing.bullets("Warnings", found.warnings)
    printing.line("Nothing was changed.")


def delete_model(model: ModelReference, place: ConnectionFlags) -> None:
    """Delete one version; given a name alone, the live one."""
    with connected(place) as client:
        client.models.delete(found := client.models.get(model))
    print(f"Deleted {found.name}:{found.version}")


def list_datasets(place: ConnectionFlags, as_json: AsJson = False) -> None:
    """List the datasets, newest first."""
    with connected(place) as client:
        found = list(client.datasets.list())
    printing.show(found, reports.datasets, as_json)


def delete_dataset(
    id: Annotated[str, typer.Argument(help="From the list.")], place: ConnectionFlags
) -> None:
    """Delete a dataset and free its space. Its models are kept."""
    with connected(place) as client:
        client.datasets.delete(id)
    print(f"Deleted {id}")


def retype_dataset(
    id: Annotated[str, typer.Argument(help="From the list.")],
    place: ConnectionFlags,
    reading: ReadFlags,
    as_json: AsJson = False,
) -> None:
    """Give columns other types, with --type COLUMN=TYPE. They are read the way the file was."""
    from counterpoise.tables import RetypeOptions

    options = reading.options()
    if of_files := options.keys() - RetypeOptions.model_fields.keys():
        raise InputError(f"Only an upload takes `{min(of_files)}`. Upload the file again.")
    if not (types := options.pop("types", None)):
        raise InputError("Name a column and its type, as in --type zip=category.")
    with connected(place) as client:
        found = client.retype(id, types, **options)
    printing.show(found, _show_columns, as_json)


def _show_columns(dataset: "Dataset") -> None:
    rows = [(column.name, column.type, column.n_missing) for column in dataset.columns]
    printing.table(dataset.name, ["column", "type", "missing"], rows)
    printing.warn(dataset.warnings)
