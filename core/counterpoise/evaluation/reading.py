"""Read as much of a labelled table as an evaluation needs and its memory allows."""

from collections.abc import Collection

from counterpoise.decision import RelevanceSpec
from counterpoise.decision.models import relevance_of
from counterpoise.evaluation.columns import role_column, target_column
from counterpoise.evaluation.specs import EvaluationSpec
from counterpoise.scoring import Model
from counterpoise.tables import Table, match_names
from counterpoise.tables.lazy import LazyTable
from counterpoise.types import Progress
from counterpoise.validation.large_tables import draw_sample, read_if_small, read_whole
from counterpoise.validation.sample_design import SampleSpec


def read_labelled(
    table: LazyTable,
    models: Collection[Model],
    spec: EvaluationSpec,
    progress: Progress,
    memory_bytes: int | None = None,
) -> Table:
    """The whole table, or its rare rows and a weighted sample of the rest."""
    advice = "Send a shorter stretch of time."
    if any(model.history is not None for model in models):
        return read_whole(table, "A model with history", advice, memory_bytes)
    if spec.top is not None:
        return read_whole(table, "`top`", advice, memory_bytes)
    first = next(iter(models))
    weight = spec.weight or role_column(first, "weight")
    relevance = None
    if not first.classes:
        curve = relevance_of(first)
        relevance = RelevanceSpec(points=[[*p] for p in curve.points], threshold=curve.threshold)
    wanted = SampleSpec.of(
        spec,
        memory_bytes,
        target=target_column(first, table.names),
        weight=weight and match_names([weight], table.names).get(weight),
        task=first.task,
        relevance=relevance,
    )
    return read_if_small(table, wanted) or draw_sample(table, wanted, progress)
