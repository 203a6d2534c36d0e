import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from sqlalchemy import select
from sqlalchemy.orm import Session

from counterpoise import search
from counterpoise.errors import InputError
from counterpoise.evaluation.columns import role_column
from counterpoise.evaluation.overlap import Overlap, training_overlap, with_training_rows
from counterpoise.monitoring.selection_bias import LabelSelection
from counterpoise.scoring import Model
from counterpoise.scoring.lags import LagHistory
from counterpoise.scoring.past import StoredEvents
from counterpoise.search import TrainSpec
from counterpoise.search.reading import read_for
from counterpoise.tables import Table
from counterpoise.tables.lazy import LazyTable
from counterpoise.wording import listed
from counterpoise_service.database.engine import Database
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.errors import ConflictError, NotFoundError
from counterpoise_service.errors.problems import validated
from counterpoise_service.jobs.kinds import JobContext, Save
from counterpoise_service.models.lookup import begin_change, find_model
from counterpoise_service.models.orm import AliasRow, ModelRow
from counterpoise_service.models.store import NewVersion, add_version
from counterpoise_service.models.succession import Predecessor, held_back, in_order_of
from counterpoise_service.models.work import loading_seconds
from counterpoise_service.predictions.cache import ServedModel, read_model
from counterpoise_service.registry.promotion import point_alias
from counterpoise_service.retraining.comparing import compare_with_live
from counterpoise_service.retraining.holdout import RetrainingSplit, hold_out
from counterpoise_service.retraining.schemas import RetrainingJob, RetrainRequest
from counterpoise_service.streams.features import columns_needed, definition_of
from counterpoise_service.streams.monitoring import due_answers
from counterpoise_service.streams.orm import StreamRow
from counterpoise_service.streams.reading import StoredStream
from counterpoise_service.streams.snapshots import Snapshot


@dataclass(frozen=True)
class RetrainingPlan:
    """`settings` are those of the version that was named, and `live` is the one to beat."""

    request: RetrainRequest
    settings: dict[str, Any]
    live: ServedModel
    before: Predecessor
    source: StoredStream | StoredDataset

    @classmethod
    def of(cls, database: Database, job: RetrainingJob) -> Self:
        named, request = read_model(database, job.model), job.request
        with database.read() as session:
            row = _live_row(session, named.id, request.alias)
            before = Predecessor.of_version(session, row)
            stream = request.stream or (None if request.dataset_id else _answered(session, row))
        if not (settings := named.model.lineage.get("settings")):
            raise ConflictError(
                f"{named.name}:{named.version} was fitted elsewhere: it has no request to repeat."
            )
        live = named if row.id == named.id else read_model(database, row.id)
        if stream is None:
            return cls(
                request, settings, live, before, StoredDataset(database, str(request.dataset_id))
            )
        source = StoredStream(database, stream)
        if settings["target"] != source.layout.target:
            raise ConflictError(
                f"{named.name} predicts {settings['target']!r}, and the stream's labels are "
                f"{source.layout.target!r}."
            )
        columns_needed(source.key, live, live.model.policy)
        source.layout.bounds(request)
        return cls(request, settings, live, before, source)

    def table(self, work: JobContext) -> tuple[Table, dict[str, Any]]:
        """The rows, and what the lineage is to say of them."""
        if isinstance(self.source, StoredDataset):
            row, spec = self.source.row, self.spec(self.source.names)
            if self.live.model.history and not (spec.history or spec.lags):
                # The live version is judged on these rows too, and needs their histories.
                table = self.source.table()
            else:
                table = self.source.table_for(spec, work)
            return table, {"dataset_id": row.id, "dataset_name": row.name}
        definition = definition_of(self.live)
        snapshot = Snapshot(
            self.source, self.request, definition.label_delay if definition else None
        )
        table = snapshot.table()
        if not self.live.model.history:
            table = read_for(LazyTable.of(table), self.spec(table.frame.columns))
        return table, {"stream": self.source.key.name}

    def spec(self, names: list[str]) -> TrainSpec:
        """The first request, without its rule: the name's present one takes its place."""
        ignored = [name for name in self.settings.get("ignore", []) if name in names]
        budget = self.request.time_budget_s or self.settings.get("time_budget_s", 60)
        changes = {"ignore": ignored, "decision": None, "time_budget_s": budget}
        return validated(TrainSpec, self.settings | changes)

    def doubt(self) -> str:
        """What is wrong with the stream's labels as a sample of its events, if anything."""
        if isinstance(self.source, StoredDataset):
            return ""
        outcomes = due_answers(self.source, self.live, self.request)[0].outcomes()
        return (LabelSelection(outcomes).doubt or "") if len(outcomes) else ""


def check(database: Database, job: RetrainingJob) -> None:
    plan = RetrainingPlan.of(database, job)
    if isinstance(plan.source, StoredDataset):
        spec = plan.spec(plan.source.names)
        search.check(plan.source.outline_for(spec, spec.named_columns), spec)


def run(work: JobContext) -> Save:
    from counterpoise_service.registry.reports import file_with_report

    start, job = time.monotonic(), RetrainingJob.model_validate(work.request)
    plan, alias = RetrainingPlan.of(work.database, job), job.request.alias
    (table, source), live = plan.table(work), plan.live
    columns = plan.before.columns(work.database)
    table = in_order_of(table, columns) if columns else table
    asked = plan.spec(table.frame.columns)
    holdout = _holdout(plan, table, asked, _overlap(work.database, live, table))
    if table.sample is not None and not holdout.is_by_time:
        # The live version saw all old rare rows and few common ones, so too many of those seem new.
        table = replace(table, sample=table.sample.with_even_shares(holdout.is_tested))
    learnt = table.take(holdout.is_learnt)
    spec = plan.before.inherited(learnt, asked)
    spent_s = loading_seconds(table, start, spec)
    trained = search.train(learnt, spec, work.progress, work.settings.scheduler, spent_s=spent_s)
    work.progress(1.0, f"Comparing with {plan.before.reference}")
    report = trained.report
    found = compare_with_live(
        trained.model, live, table, holdout.is_tested, report.metric, job.request.tolerance
    )
    if objection := plan.doubt() or plan.before.objection(asked, report):
        verdict = f"{found.verdict} It is not to be relied on: {objection.rstrip('.')}."
        found = found.model_copy(update={"is_not_worse": False, "verdict": verdict})
    report.findings.insert(0, found.verdict)
    report.warnings += [*table.warnings, *plan.before.notices(columns, asked, trained)]
    lineage = {**source, "name": live.name, "retraining": found.model_dump(mode="json")}
    content = file_with_report(_with_whole_past(trained.model, table), report, **lineage)

    def save(session: Session) -> str:
        begin_change(session)
        now = Predecessor.of_version(session, _live_row(session, job.model, alias))
        cause = (
            None if found.is_not_worse else f"it has not proved as good as {plan.before.reference}"
        )
        if now != plan.before:
            cause = "the live version or its decision changed during the training"
        notices = [held_back(live.name, cause)] if cause else []
        told = report.model_copy(update={"warnings": [*notices, *report.warnings]})
        new = NewVersion(told, content, live.name, "trained", job.by, source.get("dataset_id"))
        row = add_version(session, live.name, new, holds_back=cause is not None)
        if alias and cause is None:
            point_alias(session, row.id, alias, job.by)
        return f"/v1/models/{row.id}"

    return save


def _live_row(session: Session, reference: str, alias: str | None) -> ModelRow:
    """The version that a new one would replace: the alias's, or else the bare name's."""
    name = find_model(session, reference).name
    is_aliased = session.scalar(select(AliasRow.version).filter_by(name=name, alias=alias))
    return find_model(session, f"{name}:{alias}" if is_aliased else name)


def _answered(session: Session, live: ModelRow) -> str:
    """The one stream that the name's versions have answered, or that began with their dataset."""
    ids = set(session.scalars(select(ModelRow.id).filter_by(name=live.name)))
    streams = session.scalars(select(StreamRow)).all()
    names = [row.name for row in streams if ids.intersection(row.models)]
    names = names or [row.name for row in streams if row.dataset_id == live.dataset_id]
    if len(names) != 1:
        found = f"the streams {listed(names)}" if names else "no stream"
        raise InputError(f"{live.name} has answered {found}. Name a `stream` or a `dataset_id`.")
    return names[0]


def _overlap(database: Database, live: ServedModel, table: Table) -> Overlap:
    model, dataset_id = live.model, live.model.lineage.get("dataset_id")
    if "training_rows" not in model.extras and isinstance(dataset_id, str):
        with suppress(NotFoundError):
            model = with_training_rows(model, StoredDataset(database, dataset_id).table().frame)
    if (overlap := training_overlap(model, table.frame)) is None:
        raise ConflictError(
            f"It is not known which rows {live.name}:{live.version} learnt from, so no comparison "
            "with it would be fair. Train a new version yourself."
        )
    return overlap


def _holdout(
    plan: RetrainingPlan, table: Table, spec: TrainSpec, overlap: Overlap
) -> RetrainingSplit:
    """Rows are held out as the live version's training found that they must be."""
    model, definition = plan.live.model, definition_of(plan.live)
    time, group = role_column(model, "time"), role_column(model, "group")
    gap = max(spec.least_gap, (definition and definition.label_delay) or 0)
    if definition and definition.own_clock:
        time, group = None, definition.own_clock
    elif isinstance(plan.source, StoredStream) and group is None:
        time = time or plan.source.layout.time
    return hold_out(model, table, overlap, plan.request.holdout, time=time, group=group, gap=gap)


def _with_whole_past(model: Model, table: Table) -> Model:
    """The held-out rows were not learnt from, but later rows look back on them."""
    if isinstance(past := model.history, StoredEvents):
        return replace(
            model,
            history=StoredEvents.of(
                past.definition, past.definition.read_leniently(table.frame)[0]
            ),
        )
    return (
        replace(model, history=past.extended(table.frame))
        if isinstance(past, LagHistory)
        else model
    )
