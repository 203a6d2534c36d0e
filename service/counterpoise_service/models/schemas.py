import re
from datetime import datetime
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from counterpoise import scoring
from counterpoise.decision import Estimate
from counterpoise.notices import Warned, Warnings
from counterpoise.search import Report, TrainSpec
from counterpoise.tables import Column
from counterpoise.types import Label, Spec, Task
from counterpoise_service.schemas import (
    ID_PATTERN,
    NAME_PATTERN,
    PRINTABLE,
    OnDataset,
    Paging,
    Resource,
)

MAX_EXPLAINED_ROWS = 1000
MAX_CATEGORIES_LISTED = 1000
BY = "The name of the API key. Null where none was needed, or before changes were recorded."

Action: TypeAlias = Literal[
    "added",
    "trained",
    "imported",
    "recalibrated",
    "held_back",
    "released",
    "decided",
    "refitted",
    "promoted",
    "rolled_back",
    "unaliased",
    "deleted",
]


def _checked_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name) or re.fullmatch(ID_PATTERN, name):
        raise ValueError(
            "a name has up to 100 letters, digits, '_', '.' and '-', starts with neither of the "
            "last two, and does not look like an id"
        )
    return name


ModelName = Annotated[str, AfterValidator(_checked_name)]


class ModelRequest(OnDataset, TrainSpec):
    """A request to train. Only `dataset_id` and `target` are needed."""

    name: ModelName | None = Field(
        default=None,
        description="By default, the dataset's. A name in use gets its next version, which keeps "
        "the name's target, and its positive class and rule unless the request gives others.",
    )


class QueuedModelRequest(ModelRequest):
    """With the name of the key that sent it, which only the server may say."""

    by: str | None = None


class Parent(BaseModel):
    """The version that another was recalibrated from."""

    version: int
    metrics: dict[str, Estimate] = Field(description="On the same live rows as its child's.")


class ModelSummary(Resource):
    """One version of a named model, as lists show it."""

    name: str
    version: int
    aliases: list[str]
    dataset_id: str | None
    task: Task
    target: str
    classes: list[Label]
    positive: Label | None
    metric: str = Field(description="What the search optimized.")
    decision: dict[str, Any] | None
    metrics: dict[str, Estimate]
    is_held_back: bool = Field(default=False, description="Whether the bare name passes over it.")
    parent: Parent | None = Field(
        default=None, description="Only for a recalibrated version, whose metrics are of live rows."
    )


class Model(Report, ModelSummary):
    """One version of a named model. `metrics` are those of its current `decision`."""


class InputColumn(Column):
    categories: list[Label] = Field(description="Values that the model knows, up to 1,000.")


class Inputs(BaseModel):
    columns: list[InputColumn]

    @classmethod
    def of(cls, model: "scoring.Model") -> Self:
        encoder = model.encoder
        known = {
            encoder.columns[source].name: encoder.categories(feature)[:MAX_CATEGORIES_LISTED]
            for feature, source in enumerate(encoder.sources[: encoder.n_plain])
        }
        described = (
            InputColumn(**dict(c), categories=known.get(c.name, [])) for c in model.columns
        )
        return cls(columns=list(described))


class ModelFilter(Paging):
    name: str | None = Field(default=None, pattern=PRINTABLE)
    dataset_id: str | None = Field(default=None, pattern=PRINTABLE)


class Decision(Warned):
    """A rule with its own fields, and the threshold that it came to."""

    model_config = ConfigDict(extra="allow")

    rule: str
    threshold: float | None = Field(description="Null where the decision is not one threshold.")
    warnings: Warnings = Field(default_factory=list)


class DecisionPreview(Warned):
    decision: dict[str, Any]
    metrics: dict[str, Estimate]
    warnings: Warnings


class CurveQuery(Spec):
    """Circumstances that differ from those of the model's decision."""

    prevalence: float | None = Field(default=None, description="The positive class's share.")
    level: float | None = Field(default=None, description="Regression: the value to pass.")
    side: Literal["above", "below"] | None = None


class PastDecision(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    number: int
    created_at: datetime
    by: str | None = Field(default=None, description=BY)
    decision: dict[str, Any]
    aim: dict[str, Any] | None = Field(default=None, description="The rule that a refit met.")


class Change(BaseModel):
    """One entry in the audit log of a name."""

    model_config = ConfigDict(from_attributes=True)

    number: int
    created_at: datetime
    by: str | None = Field(description=BY)
    action: Action
    name: str
    version: int = Field(description="The version that it happened to.")
    alias: str | None
    left: int | None = Field(description="The version that the alias, or the name, meant before.")
    decision: dict[str, Any] | None


class ExplainRequest(Spec):
    rows: list[dict[str, Any]] = Field(max_length=MAX_EXPLAINED_ROWS)
    label: Label | None = Field(default=None, description="By default, the positive class.")


class Importance(BaseModel):
    importance: dict[str, float] = Field(description="Each column's share, the largest first.")
