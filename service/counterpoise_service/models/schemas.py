import re
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from counterpoise.decision import Estimate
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
        default=None, description="By default, the dataset's. A name in use gets its next version."
    )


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


class Model(Report, ModelSummary):
    """One version of a named model. `metrics` are those of its current `decision`."""


class InputColumn(Column):
    categories: list[Label] = Field(description="Values that the model knows, up to 1,000.")


class Inputs(BaseModel):
    columns: list[InputColumn]


class ModelFilter(Paging):
    name: str | None = Field(default=None, pattern=PRINTABLE)
    dataset_id: str | None = Field(default=None, pattern=PRINTABLE)


class Decision(BaseModel):
    """A rule with its own fields, and the threshold that it came to."""

    model_config = ConfigDict(extra="allow")

    rule: str
    threshold: float | None = Field(description="Null where the decision is not one threshold.")
    warnings: list[str] = Field(default_factory=list)


class CurveQuery(Spec):
    """Circumstances that differ from those of the model's decision."""

    prevalence: float | None = Field(default=None, description="The positive class's share.")
    level: float | None = Field(default=None, description="Regression: the value to pass.")
    side: Literal["above", "below"] | None = None


class PastDecision(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    number: int
    created_at: datetime
    decision: dict[str, Any]


class ExplainRequest(Spec):
    rows: list[dict[str, Any]] = Field(max_length=MAX_EXPLAINED_ROWS)
    label: Label | None = Field(default=None, description="By default, the positive class.")


class Importance(BaseModel):
    importance: dict[str, float] = Field(description="Each column's share, the largest first.")
