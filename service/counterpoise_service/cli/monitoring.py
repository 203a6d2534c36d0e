"""The commands that follow a model after its launch."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from counterpoise.errors import InputError
from counterpoise.wording import interval_text
from counterpoise_service.cli import printing, reports, streams
from counterpoise_service.cli.connecting import connected
from counterpoise_service.cli.locations import table_argument
from counterpoise_service.cli.options import (
    AsJson,
    ConnectionFlags,
    DecisionRule,
    ModelReference,
    Preview,
    ReadFlags,
    TableFile,
    column_flag,
    flag,
    given,
    rule,
)

if TYPE_CHECKING:
    from counterpoise.monitoring import Drift, Performance
    from counterpoise_service.monitoring.schemas import Labels, Refitted

MOST_COLUMNS_SHOWN = 15
NO_LABELS = "There are no labels. Post some with: counterpoise models label MODEL FILE"
# Apart from 1 for an error and 2 for a wrong command.
FINDINGS_STATUS = 3

Since = Annotated[str | None, flag("--since", "Only labels posted, or events, from then on.")]
Unlabelled = Annotated[
    str | None, flag("--unlabelled", "Rows without a label are: unknown, ordinary or random.")
]
Check = Annotated[bool, flag("--check", f"Exit with status {FINDINGS_STATUS} on any finding.")]


def drift(
    model: ModelReference,
    place: ConnectionFlags,
    reading: ReadFlags,
    file: Annotated[Any, table_argument("The new rows, unless --stream is given.")] = None,
    stream: streams.FromStream = None,
    since: streams.Since = None,
    period: streams.PeriodLength = None,
    check: Check = False,
    as_json: AsJson = False,
) -> None:
    """Say whether a file, or a stream's events, still look like the training rows."""
    if (file is None) == (stream is None):
        raise InputError("Give either a file or --stream.")
    options = given(stream=stream, since=since, period=period)
    with connected(place) as client:
        found = client.models.drift(model, file, **options, **reading.options())
    printing.show(found, _show_drift, as_json)
    if check and found.findings:
        raise typer.Exit(FINDINGS_STATUS)


def label(
    model: ModelReference,
    file: TableFile,
    place: ConnectionFlags,
    reading: ReadFlags,
    id: Annotated[str | None, column_flag("--id", "The column that identifies a row.")] = None,
    complete: Annotated[
        bool, flag("--complete", "No row was left out for its score or its label.")
    ] = False,
    unlabelled: Unlabelled = None,
    threshold: Annotated[
        float | None, flag("--threshold", "The one that the rows were decided at, if not today's.")
    ] = None,
) -> None:
    """Post rows with their true labels. Leave a label empty where it is not known."""
    options = given(id=id, complete=complete, unlabelled=unlabelled, threshold=threshold)
    with connected(place) as client:
        found = client.models.label(model, file, **options, **reading.options())
    printing.warn(found.warnings)
    print(f"Posted {found.n_rows:,} rows, {found.n_labelled:,} of them labelled, as {found.id}")


def list_labels(model: ModelReference, place: ConnectionFlags, as_json: AsJson = False) -> None:
    """List the posts of labels, newest first."""
    with connected(place) as client:
        found = client.models.labels(model)
    printing.show(found, _show_posts, as_json)


def delete_labels(
    model: ModelReference,
    post: Annotated[str, typer.Argument(help="An id from `models labels`.")],
    place: ConnectionFlags,
) -> None:
    """Take a post of labels back."""
    with connected(place) as client:
        client.models.delete_labels(model, post)
    printing.line(f"Took back {post}")


def performance(
    model: ModelReference,
    place: ConnectionFlags,
    stream: streams.FromStream = None,
    since: Since = None,
    period: streams.PeriodLength = None,
    label_delay: streams.LabelDelay = None,
    unlabelled: Unlabelled = None,
    check: Check = False,
    as_json: AsJson = False,
) -> None:
    """Print the metrics on the posted labels, or on a stream's."""
    options = given(stream=stream, period=period, label_delay=label_delay, unlabelled=unlabelled)
    with connected(place) as client:
        found = client.models.performance(model, since, **options)
    printing.show(found, _show_performance, as_json)
    if check and found.findings:
        raise typer.Exit(FINDINGS_STATUS)


def refit(
    model: ModelReference,
    what: Annotated[str, typer.Argument(help="threshold, or calibration for a new version.")],
    place: ConnectionFlags,
    decision: DecisionRule = None,
    stream: streams.FromStream = None,
    since: Since = None,
    unlabelled: Unlabelled = None,
    preview: Preview = False,
    as_json: AsJson = False,
) -> None:
    """Refit the threshold or calibration to the posted labels. Nothing is retrained."""
    options = given(decision=rule(decision), since=since, unlabelled=unlabelled, preview=preview)
    with connected(place) as client:
        found = client.models.refit(model, what, stream=stream, **options)
    printing.show(found, partial(_show_refit, is_preview=preview), as_json)


def _show_drift(found: "Drift") -> None:
    findings = found.findings or ["Nothing has drifted."] * bool(found.columns)
    if (share := found.rare_share) and not share.has_changed and share.estimate.value is not None:
        now = f"About {share.estimate.value:.2%} of the rows are rare"
        findings = [*findings, f"{now}, against {share.training:.2%} in training."]
    printing.bullets("Findings", findings)
    rows = [(c.name, f"{c.psi:.3f}", ", ".join(c.changes) or "no") for c in found.columns]
    printing.table("Columns", ["column", "stability index", "drifted"], rows[:MOST_COLUMNS_SHOWN])
    streams.show_periods(found)
    printing.bullets("Warnings", found.warnings)


def _show_posts(posts: list["Labels"]) -> None:
    rows = [(p.id, p.name, p.n_rows, p.n_labelled, f"{p.created_at:%F %R}") for p in posts]
    printing.table("Posted labels", ["id", "file", "rows", "labelled", "posted (UTC)"], rows)
    if not posts:
        printing.line(NO_LABELS)


def _show_performance(found: "Performance") -> None:
    if not found.n_rows:
        printing.line(found.warnings[-1] if hasattr(found, "periods") else NO_LABELS)
        return
    printing.bullets("Findings", found.findings)
    others = {"live now": found.present, "in training": found.training}
    shown = {_at(title, [f.threshold]): f.metrics for title, f in others.items() if f}
    rows = [
        (
            name,
            live.value,
            None if live.low is None else interval_text(live),
            *(metrics[name].value if name in metrics else None for metrics in shown.values()),
        )
        for name, live in found.metrics.items()
    ]
    title = f"{found.n_labelled:,} labels on {found.n_rows:,} live rows"
    printing.table(title, ["metric", _at("live", found.thresholds), "95% interval", *shown], rows)
    streams.show_periods(found)
    printing.bullets("Warnings", [text for text in found.warnings if text not in found.findings])


def _show_refit(found: "Refitted", is_preview: bool) -> None:
    printing.warn(found.warnings)
    sides = {"before": found.before, "after": found.after}
    names = [
        ("" if found.classes else "alert_") + name for name in ("precision", "recall", "brier")
    ]
    rows = [(name, *(side.metrics[name].value for side in sides.values())) for name in names]
    header = ["metric", *(_at(title, [side.threshold]) for title, side in sides.items())]
    printing.table(f"On the live rows, aiming at {found.aim['rule']}", header, rows)
    if found.decision:
        printing.paragraph(reports.decision_in_words(found.decision))
    printing.line("Nothing was changed." if is_preview else f"{found.name}:{found.version}")


def _at(title: str, thresholds: Sequence[float | None]) -> str:
    """A column's heading, with the threshold that its figures are of."""
    ends = dict.fromkeys(f"{t:.3g}" for t in (*thresholds[:1], *thresholds[-1:]) if t is not None)
    return f"{title} at {' to '.join(ends)}" if ends else title
