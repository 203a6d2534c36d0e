"""Each result as a person would like to read it."""

from collections.abc import Mapping, Sequence

from counterpoise.decision import Estimate
from counterpoise_service.cli.printing import assignments, bullets, figure, heading, line, table
from counterpoise_service.comparisons.schemas import Comparison
from counterpoise_service.datasets.schemas import Dataset
from counterpoise_service.models.schemas import Decision, Model, ModelSummary
from counterpoise_service.outliers.schemas import Outliers
from counterpoise_service.profiles.schemas import Profile
from counterpoise_service.resamplings.schemas import Resampling

MOST_SHOWN = 10


def dataset(found: Dataset) -> None:
    line(f"{found.name}: {found.n_rows:,} rows, {len(found.columns):,} columns", "bold")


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
    heading("Complexity (higher is harder)")
    line(", ".join(f"{name} {figure(value)}" for name, value in found.complexity.items()))
    disjuncts = found.small_disjuncts.candidates[:MOST_SHOWN]
    table(
        "Small pockets of a rare class",
        ["class", "rows", "rule"],
        ((str(d.label), len(d.rows), d.rule) for d in disjuncts),
    )
    table(
        "Recommended pipelines",
        ["resampler", "learner", "gain", "why"],
        (
            (
                r.resampler.name,
                "weighted " * bool(r.weighting) + r.learner.name,
                _percent(r.expected_gain),
                r.reason,
            )
            for r in found.recommendations
        ),
    )
    bullets("Warnings", found.warnings)


def model(found: Model) -> None:
    aim = found.target if found.positive is None else f"{found.target} = {found.positive}"
    heading(f"Model for {aim}, from {found.n_rows:,} rows in {found.seconds:.1f} s")
    metrics(
        f"Metrics on {found.validation.n_rows:,} held-out rows ({found.validation.scheme} folds)"
        if found.validation
        else "Metrics",
        found.metrics,
    )
    shown = [e for rank, e in enumerate(found.leaderboard) if rank < MOST_SHOWN or e.weight]
    table(
        f"Pipelines ({len(found.leaderboard)} tried)",
        ["pipeline", found.metric, "blend share", "gain from resampling"],
        ((e.name, e.score, f"{e.weight:.0%}", _gain(e.resampling_gain)) for e in shown),
    )
    table("Columns that matter most", ["column", "share"], [*found.importance.items()][:MOST_SHOWN])
    bullets("Findings", found.findings)
    bullets("Warnings", found.warnings)
    heading("Decision")
    line(assignments(found.decision))


def metrics(title: str, found: Mapping[str, Estimate]) -> None:
    rows = ((name, estimate.value, _interval(estimate)) for name, estimate in found.items())
    table(title, ["metric", "value", "95% interval"], rows)


def models(found: Sequence[ModelSummary]) -> None:
    rows = [
        (
            f"{m.name}:{m.version}",
            ", ".join(m.aliases),
            m.target,
            m.metric,
            m.metrics.get(m.metric, Estimate()).value,
            (m.decision or {}).get("threshold"),
            f"{m.created_at:%F %R}",
        )
        for m in found
    ]
    table(
        "Models", ["model", "aliases", "target", "metric", "value", "threshold", "made (UTC)"], rows
    )
    if not found:
        line("There are no models yet. Make one with: counterpoise train FILE --target COLUMN")


def decision(found: Decision) -> None:
    line(assignments(found.model_dump(exclude={"warnings"})))
    bullets("Warnings", found.warnings)


def resampling(found: Resampling) -> None:
    rows = ((label, n, found.after.get(label, 0)) for label, n in found.before.items())
    table("Rows", ["class", "before", "after"], rows)
    bullets("Warnings", found.warnings)
    heading("New dataset")
    line(found.dataset_id)


def outliers(found: Outliers) -> None:
    table(
        f"Rows that are unusual for their class ({found.method}, {found.n_scored:,} scored)",
        ["row", "class", "resembles", "score", "why"],
        ((r.row, str(r.label), str(r.resembles), r.score, r.explanation) for r in found.rows),
    )
    bullets("Warnings", found.warnings)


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
    bullets("Warnings", found.warnings)
    heading("Verdict")
    line(found.verdict)


def _shares(found: Profile, label: str) -> list[str]:
    shares = found.example_types_by_class.get(label, {})
    return [f"{shares[kind]:.0%}" if kind in shares else "-" for kind in found.example_types]


def _percent(gain: float | None) -> str | None:
    return None if gain is None else f"{gain:+.0%}"


def _interval(estimate: Estimate) -> str:
    if estimate.low is None:
        return estimate.reason or ""
    return f"{figure(estimate.low)} to {figure(estimate.high)}"


def _gain(gain: Estimate | None) -> str:
    return "" if gain is None or gain.value is None else f"{gain.value:+.3f} ({_interval(gain)})"
