"""Each result as a person would like to read it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from counterpoise.wording import cell_text, counted, interval_text
from counterpoise_service.cli.printing import (
    bullets,
    heading,
    line,
    paragraph,
    ranking,
    table,
)

if TYPE_CHECKING:
    from counterpoise.decision import ClassFigures, Estimate
    from counterpoise.profile.results import ShownRow
    from counterpoise_service.comparisons.schemas import Comparison
    from counterpoise_service.datasets.schemas import Dataset
    from counterpoise_service.labellings.schemas import Labelling
    from counterpoise_service.models.schemas import Decision, Model, ModelSummary
    from counterpoise_service.outliers.schemas import Outliers
    from counterpoise_service.profiles.schemas import Profile
    from counterpoise_service.resamplings.schemas import Resampling

MOST_SHOWN = 10
MOST_CLASSES_SHOWN = 20
MOST_CELLS_SHOWN = 12
WIDEST_TARGET, WIDEST_CELL = 24, 200
COMPLEXITY = {
    "overlap of columns": ("F1", "F1v", "F2", "F3", "F4"),
    "straight boundary": ("L1", "L2", "L3"),
    "nearest rows": ("N1", "N2", "N3", "N4", "T1", "LSC"),
    "graph of classmates": ("density", "clsCoef", "hubs"),
    "dimensions": ("T2", "T3", "T4"),
    "imbalance": ("C1", "C2"),
}


def datasets(found: Sequence[Dataset]) -> None:
    rows = [(d.id, d.name, d.n_rows, len(d.columns), f"{d.created_at:%F %R}") for d in found]
    table("Datasets", ["id", "name", "rows", "columns", "made (UTC)"], rows)
    if not found:
        line("There are no datasets yet.")


def profile(found: Profile) -> None:
    total = sum(found.classes.values())
    table(
        f"Classes of {found.target}",
        ["class", "rows", "share", *found.example_types],
        (
            (label, n, f"{n / total:.1%}", *_shares(found, label))
            for label, n in found.classes.items()
        ),
    )
    bullets("Findings", found.findings)
    table(
        "Complexity (higher is harder)",
        ["kind", "measures"],
        ((kind, _measures(found, names)) for kind, names in COMPLEXITY.items()),
    )
    pockets = found.small_disjuncts.candidates[:MOST_SHOWN]
    bullets(
        "Small pockets of a rare class",
        [f"{counted(len(p.rows), 'row')} of {p.label!r} where {p.rule}" for p in pockets],
    )
    _recommendations(found)
    bullets("Warnings", found.warnings)


def training(
    found: Model, dataset: Dataset, findings: Sequence[str], classes: Sequence[ClassFigures]
) -> None:
    size = f"{counted(dataset.n_rows, 'row')}, {counted(len(dataset.columns), 'column')}"
    heading(f"{dataset.name}: {size}")
    repeated = {*found.warnings, *found.findings}
    bullets("About the table", [finding for finding in findings if finding not in repeated])
    model(found, classes)
    heading("Stored as")
    line(f"{found.name}:{found.version}")


def model(found: Model, classes: Sequence[ClassFigures]) -> None:
    from counterpoise.search.views import pipeline_names

    aim = found.target if found.positive is None else f"{found.target} = {found.positive}"
    source = f", from {found.n_rows:,} rows in {found.seconds:.1f} s" if found.n_rows else ""
    heading(f"Model {found.name}:{found.version} for {aim}{source}")
    title = "Means over the classes" if len(found.classes) > 2 else "Metrics"
    if tested := found.validation:
        title += f" on {tested.n_rows:,} held-out rows ({tested.scheme} folds)"
    metrics(title, found.metrics)
    if tested and tested.reason:
        paragraph(tested.reason)
    table(
        "Classes, the rarest first",
        ["class", "rows", "precision", "recall", "average_precision"],
        (
            (str(c.label), c.n_rows, c.precision.value, c.recall.value, c.average_precision.value)
            for c in sorted(classes, key=lambda c: c.n_rows)[:MOST_CLASSES_SHOWN]
        ),
    )
    named = zip(pipeline_names(found.leaderboard), found.leaderboard, strict=True)
    shown = [(name, e) for rank, (name, e) in enumerate(named) if rank < MOST_SHOWN or e.weight]
    table(
        f"Pipelines ({len(found.leaderboard)} tried)",
        ["pipeline", found.metric, "blend share", "gain from resampling"],
        ([name, e.score, f"{e.weight:.0%}", _gain(e.resampling_gain)] for name, e in shown),
    )
    shares = [(name, f"{share:.0%}") for name, share in found.importance.items()]
    table("Columns that matter most", ["column", "share"], shares[:MOST_SHOWN])
    bullets("Findings", found.findings)
    bullets("Warnings", found.warnings)
    if found.decision["rule"] != "none":
        heading("Decision")
        paragraph(decision_in_words(found.decision))


def metrics(title: str, found: Mapping[str, Estimate]) -> None:
    rows = ((name, estimate.value, interval_text(estimate)) for name, estimate in found.items())
    table(title, ["metric", "value", "95% interval"], rows)


def models(found: Sequence[ModelSummary]) -> None:
    rows = [
        (
            f"{m.name}:{m.version}",
            ", ".join([*m.aliases, *["(held back)"] * m.is_held_back]),
            _shortened(m.target, WIDEST_TARGET),
            m.metric,
            m.metrics[m.metric].value if m.metric in m.metrics else None,
            _parent_in_words(m),
            (m.decision or {}).get("threshold"),
            f"{m.created_at:%F %R}",
        )
        for m in found
    ]
    header = ["model", "aliases", "target", "metric", "value", "measured on", "threshold"]
    table("Models", [*header, "made (UTC)"], rows)
    if not found:
        line("No model was found. Make one with: counterpoise train FILE --target COLUMN")


def _parent_in_words(model: ModelSummary) -> str | None:
    """A recalibrated version's figure compares only with its parent's on the same rows."""
    if model.parent is None or model.metric not in model.parent.metrics:
        return None
    was = cell_text(model.parent.metrics[model.metric].value)
    return f"live rows, where {model.name}:{model.parent.version} has {was}"


def decision(found: Decision, decided: Model) -> None:
    paragraph(decision_in_words(found.model_dump(exclude={"warnings", "warning_details"})))
    prefix = "alert_" if decided.task == "regression" else ""
    names = (
        f"{prefix}precision",
        f"{prefix}recall",
        "cost",
        "money_saved",
        "money_saved_over_threshold",
    )
    title = "Means over the classes" if len(decided.classes) > 2 else "On held-out rows"
    metrics(title, {name: decided.metrics[name] for name in names if name in decided.metrics})
    bullets("Warnings", found.warnings)


def decision_in_words(decision: Mapping[str, Any]) -> str:
    settings = {key: _cost_in_words(value) for key, value in decision.items()}
    name, threshold, level, side = (
        settings.pop(key, None) for key in ("rule", "threshold", "level", "side")
    )
    shown = ", ".join(
        f"{key}={value:.4g}" if isinstance(value, float) else f"{key}={value}"
        for key, value in settings.items()
        if value is not None
    )
    rule = f"the rule {name} ({shown})" if shown else f"the rule {name}"
    if threshold is None:
        return f"Labels follow {rule}."
    event = "" if level is None else f" on the chance of a value of {level:,.7g} or {side}"
    return f"The threshold{event} is {threshold:.4g}, by {rule}."


def _cost_in_words(value: Any) -> Any:
    if not isinstance(value, dict) or value.keys() != {"column", "times", "plus"}:
        return value
    return f"{value['times']:g}*{value['column']}" + (
        f"{value['plus']:+g}" if value["plus"] else ""
    )


def resampling(found: Resampling, output: Path | None) -> None:
    rows = ((label, n, found.after.get(label, 0)) for label, n in found.before.items())
    table("Rows", ["class", "before", "after"], rows)
    bullets("Warnings", found.warnings)
    rows_made = counted(sum(found.after.values()), "row")
    heading("New dataset")
    line(f"Wrote {rows_made} to {output}" if output else "Add -o FILE to write its rows to a file.")
    line(f"Stored as {found.dataset_id}")


def outliers(found: Outliers) -> None:
    peers = "the table" if found.target is None else "their class"
    ranking(
        f"Rows that are unusual for {peers} ({found.method}, {found.n_scored:,} scored)",
        [
            (r.rank, f"{_row_name(r)}, score {r.score:.3f}. {r.explanation}", _cells(r, found))
            for r in found.rows
        ],
    )
    bullets("Warnings", found.warnings)


def labelling(found: Labelling) -> None:
    paragraph(found.tally)
    ranking(
        "Rows to label next",
        [(n, f"{_row_name(r)}: {r.why}", _cells(r, found)) for n, r in enumerate(found.rows, 1)],
    )
    if not found.rows:
        line("No row is left to label.")
    bullets("Warnings", found.warnings)


def _row_name(row: ShownRow) -> str:
    return f"Row {row.row}" if row.id is None else f"Row {row.row} ({row.id})"


def _cells(row: ShownRow, found: Outliers | Labelling) -> str:
    cells = [
        f"{name}={'' if cell is None else _shortened(str(cell), WIDEST_CELL)}"
        for name, cell in row.cells.items()
        if name not in (found.id_column, found.target)
    ]
    more = [f"and {len(cells) - MOST_CELLS_SHOWN} more"] if len(cells) > MOST_CELLS_SHOWN else []
    return ", ".join([*cells[:MOST_CELLS_SHOWN], *more])


def _shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."


def comparison(found: Comparison) -> None:
    table(
        "Pipelines",
        ["pipeline", "mean rank", f"mean {found.metric}", "seconds"],
        ((n, rank, found.means.get(n), found.seconds.get(n)) for n, rank in found.ranks.items()),
    )
    table(
        "Pairs",
        ["first", "second", "wins", "ties", "losses", "p (Holm)"],
        ((t.first, t.second, t.wins, t.ties, t.losses, t.p_holm) for t in found.tests),
    )
    reasons = (f"{name}: {each.reason}" for name, each in found.validation.items())
    bullets("Held-out rows", list(reasons))
    bullets("Warnings", found.warnings)
    heading("Verdict")
    paragraph(found.verdict)


def _shares(found: Profile, label: str) -> list[str]:
    shares = found.example_types_by_class.get(label, {})
    return [f"{shares[kind]:.0%}" if kind in shares else "-" for kind in found.example_types]


def _measures(found: Profile, names: Sequence[str]) -> str:
    values = ((name, found.complexity.get(name)) for name in names)
    return "  ".join(f"{name} {'-' if v is None else format(v, '.3f')}" for name, v in values)


def _recommendations(found: Profile) -> None:
    from counterpoise.search.recommender.views import advice_rows, gain_meaning

    rows = enumerate(advice_rows(found), 1)
    ranking(
        "Recommended pipelines (--json has their settings)",
        [(rank, f"{name}  {gain}".strip(), reason) for rank, (name, gain, reason) in rows],
    )
    paragraph(gain_meaning(found))


def _gain(gain: Estimate | None) -> str:
    return (
        ""
        if gain is None or gain.value is None
        else f"{'+' * (gain.value > 0)}{cell_text(gain.value)} ({interval_text(gain)})"
    )
