"""The commands that follow a model after its launch."""

from typing import TYPE_CHECKING, Annotated

import typer

from counterpoise_service.cli import printing, reports
from counterpoise_service.cli.connecting import connected
from counterpoise_service.cli.options import (
    AsJson,
    DecisionRule,
    ModelReference,
    Place,
    Reading,
    TableFile,
    flag,
    given,
    rule,
)

if TYPE_CHECKING:
    from counterpoise.monitoring import Drift, Performance
    from counterpoise_service.monitoring.schemas import Refitted

MOST_COLUMNS_SHOWN = 15

Since = Annotated[str | None, flag("--since", "Only labels posted from this date or time on.")]


def drift(
    model: ModelReference, file: TableFile, place: Place, reading: Reading, as_json: AsJson = False
) -> None:
    """Compare a file's columns and rare share with those of the training rows."""
    with connected(place) as client:
        found = client.models.drift(model, file, **reading.options())
    printing.show(found, _show_drift, as_json)


def label(
    model: ModelReference,
    file: TableFile,
    place: Place,
    reading: Reading,
    id: Annotated[
        str | None, flag("--id", "The column that identifies a row.", metavar="COLUMN")
    ] = None,
    complete: Annotated[
        bool, flag("--complete", "No row was left out because of its score.")
    ] = False,
) -> None:
    """Post scored rows with the target column, empty where the truth is not known."""
    with connected(place) as client:
        found = client.models.label(model, file, id=id, complete=complete, **reading.options())
    print(f"Posted {found.n_rows:,} rows, {found.n_labelled:,} of them labelled, as {found.id}")


def performance(
    model: ModelReference, place: Place, since: Since = None, as_json: AsJson = False
) -> None:
    """Print precision, recall and the other metrics on the posted labels."""
    with connected(place) as client:
        found = client.models.performance(model, since)
    printing.show(found, _show_performance, as_json)


def refit(
    model: ModelReference,
    what: Annotated[str, typer.Argument(help="threshold, or calibration for a new version.")],
    place: Place,
    decision: DecisionRule = None,
    since: Since = None,
    as_json: AsJson = False,
) -> None:
    """Fit the threshold or the calibration to the posted labels, without retraining."""
    with connected(place) as client:
        found = client.models.refit(model, what, **given(decision=rule(decision), since=since))
    printing.show(found, _show_refit, as_json)


def _show_drift(found: "Drift") -> None:
    rows = [(c.name, f"{c.psi:.3f}", "yes" if c.has_drifted else "no") for c in found.columns]
    printing.table("Columns", ["column", "PSI", "drifted"], rows[:MOST_COLUMNS_SHOWN])
    if share := found.rare_share:
        reports.metrics(f"Rare share ({share.training:.2%} in training)", {"now": share.estimate})
    printing.bullets("Findings", found.findings)
    printing.bullets("Warnings", found.warnings)


def _show_performance(found: "Performance") -> None:
    reports.metrics(f"{found.n_labelled:,} labels on {found.n_rows:,} live rows", found.metrics)
    printing.bullets("Warnings", found.warnings)


def _show_refit(found: "Refitted") -> None:
    printing.warn(found.warnings)
    if found.decision:
        printing.paragraph(reports.decision_in_words(found.decision))
    printing.line(f"{found.name}:{found.version}")
