"""What a model is judged by after its launch: its posted labels, and its training rows."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sqlalchemy.orm import Session

from counterpoise import monitoring
from counterpoise.errors import CounterpoiseError, InputError
from counterpoise.notices import Notice
from counterpoise_service.api.caller import Caller
from counterpoise_service.database.rows import newest_first
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.models.orm import ModelRow
from counterpoise_service.monitoring.orm import LabelsRow
from counterpoise_service.monitoring.schemas import LabelOptions, LabelsQuery, PostedLabels
from counterpoise_service.predictions.cache import ServedModel
from counterpoise_service.predictions.inputs import ScoringRequest
from counterpoise_service.predictions.rules import request_policy
from counterpoise_service.streams.monitoring import due_answers
from counterpoise_service.streams.reading import StoredStream

if TYPE_CHECKING:
    from counterpoise.monitoring import Outcomes
    from counterpoise.scoring import Model

MAX_ROWS = 1_000_000
MAX_SUMMARIES = 8

# By model id: the `extras` that its dataset gave to a model that was stored without them.
_summaries: dict[str, dict[str, Any]] = {}


def monitored(caller: Caller, served: ServedModel) -> "Model":
    """The model with a full summary of its training rows, if they are to be had.

    Models of release 0.1 hold little of one, so theirs is made from their dataset.
    """
    model, dataset_id = served.model, served.model.lineage.get("dataset_id")
    if "training_rows" in model.extras or not isinstance(dataset_id, str):
        return model
    if (extras := _summaries.get(served.id)) is None:
        from counterpoise.monitoring.reference import with_summary_of

        try:
            extras = with_summary_of(
                model, StoredDataset(caller.database, dataset_id).table()
            ).extras
        except CounterpoiseError:
            return model
        if len(_summaries) >= MAX_SUMMARIES:
            _summaries.clear()
        _summaries[served.id] = extras
    # Its background is rebuilt from the former summary, so a refitted version must take it along.
    return replace(model, extras=extras, background=model.usable_background)


def scored_labels(
    served: ServedModel, model: "Model", asked: ScoringRequest, options: LabelOptions
) -> Callable[[Session], PostedLabels]:
    """Score the rows, and return what stores them."""
    if not len(asked.rows):
        raise InputError("Send at least one row.")
    outcomes = monitoring.Outcomes.of(
        model,
        asked.rows,
        id_column=options.id,
        policy=request_policy(served, asked.rule, asked.level),
        is_complete=options.complete,
        unlabelled=options.unlabelled,
    )
    content, n_labelled = outcomes.to_bytes(), int(outcomes.is_labelled.sum())

    def save(session: Session) -> PostedLabels:
        row = LabelsRow(
            model_id=ModelRow.find(session, served.id).id,
            name=options.name,
            id_column=options.id,
            unlabelled=options.unlabelled,
            n_rows=len(outcomes),
            n_labelled=n_labelled,
            content=content,
        )
        session.add(row)
        session.flush()
        warnings = [*asked.warnings, *outcomes.warnings]
        return PostedLabels.model_validate(row).model_copy(update={"warnings": warnings})

    return save


def read_outcomes(caller: Caller, served: ServedModel, period: LabelsQuery) -> "Outcomes":
    if period.stream is not None:
        stream = StoredStream(caller.database, period.stream)
        return due_answers(stream, served, period)[0].outcomes(period.unlabelled)
    query = newest_first(LabelsRow, model_id=served.id).execution_options(yield_per=16)
    if period.since:
        query = query.where(LabelsRow.created_at >= period.since)
    parts, n_rows, warnings = [], 0, []
    with caller.database.read() as session:
        posts = session.execute(query.with_only_columns(LabelsRow.n_rows, LabelsRow.content))
        for n_posted, content in posts:
            if n_rows >= MAX_ROWS:
                text = f"Only the latest {n_rows:,} rows are counted."
                warnings.append(Notice("labels_cut", text, n_rows=n_rows))
                break
            n_rows += n_posted
            parts.append(content)
        posts.close()
    outcomes = monitoring.Outcomes.from_bytes(served.model, parts[::-1])
    outcomes = replace(outcomes, warnings=(*outcomes.warnings, *warnings))
    return outcomes.taking(period.unlabelled) if period.unlabelled else outcomes
