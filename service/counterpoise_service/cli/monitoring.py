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
    column_flag,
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
    """Say whether a file still looks like the training rows."""
    with connected(place) as client:
        found = client.models.drift(model, file, **reading.options())
    printing.show(found, _show_drift, as_json)


def label(
    model: ModelReference,
    file: TableFile,
    place: Place,
    reading: Reading,
    id: Annotated[str | None, column_flag("--id", "The column that identifies a row.")] = None,
    complete: Annotated[
        bool, flag("--complete", "No row was left out because of its score.")
    ] = False,
) -> None:
    """Post rows with their true labels. Leave a label empty where it is not known."""
    with connected(place) as client:
        found = client.models.label(model, file, id=id, complete=complete, **reading.options())
    print(f"Posted {found.n_rows:,} rows, {found.n_labelled:,} of them labelled, as {found.id}")


def performance(
    model: ModelReference, place: Place, since: Since = None, as_json: AsJson = False
) -> None:
    """Print the metrics on the posted labels."""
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
    """Refit the threshold or calibration to the posted labels. Nothing is retrained."""
    with connected(place) as client:
        found = client.models.refit(model, what, **given(decision=rule(decision), since=since))
    printing.show(found, _show_refit, as_json)


def _show_drift(found: "Drift") -> None:
    rows = [(c.name, f"{c.psi:.3f}", "yes" if c.has_drifted else "no") for c in found.columns]
    printing.table("Columns", ["column", "stability index", "drifted"], rows[:MOST_COLUMNS_SHOWN])
    findings = found.findings or ["Nothing has drifted."] * bool(found.columns)
    if (share := found.rare_share) and not share.has_changed and share.estimate.value is not None:
        now = f"About {share.estimate.value:.2%} of the rows are rare"
        findings = [*findings, f"{now}, against {share.training:.2%} in training."]
    printing.bullets("Findings", findings)
    printing.bullets("Warnings", found.warnings)


def _show_performance(found: "Performance") -> None:
    if not found.n_rows:
        printing.line("There are no labels. Post some with: counterpoise models label MODEL FILE")
        return
    reports.metrics(f"{found.n_labelled:,} labels on {found.n_rows:,} live rows", found.metrics)
    printing.bullets("Warnings", found.warnings)


def _show_refit(found: "Refitted") -> None:
    printing.warn(found.warnings)
    if found.decision:
        printing.paragraph(reports.decision_in_words(found.decision))
    printing.line(f"{found.name}:{found.version}")
