from typing import Self

from pydantic import BaseModel, Field, model_validator

from counterpoise.decision import Estimate
from counterpoise.types import Spec
from counterpoise_service.models.schemas import Model
from counterpoise_service.schemas import ALIAS_PATTERN
from counterpoise_service.streams.schemas import DueLabelsQuery


class RetrainRequest(DueLabelsQuery):
    """With no `stream` or `dataset_id`, the stream that the model answers."""

    stream: str | None = Field(default=None, description="Learn from its events that are due.")
    dataset_id: str | None = Field(default=None, description="Learn from this dataset.")
    alias: str | None = Field(
        default=None,
        pattern=f"^{ALIAS_PATTERN}$",
        description="Compare with the version under this alias, and take it over unless worse.",
    )
    holdout: float = Field(
        default=1 / 3,
        gt=0,
        le=1,
        description="Of the rows that the live version did not learn from, the share that the new "
        "one does not either. The two are compared on those.",
    )
    tolerance: float = Field(
        default=0, ge=0, description="How much of the metric the new version may lose."
    )
    time_budget_s: float | None = Field(
        default=None, gt=0, le=86_400, description="By default, that of the first request."
    )

    @model_validator(mode="after")
    def _require_one_source(self) -> Self:
        if self.stream is not None and self.dataset_id is not None:
            raise ValueError("give `stream` or `dataset_id`, not both")
        if self.dataset_id is not None and any(
            getattr(self, n) is not None for n in DueLabelsQuery.model_fields
        ):
            raise ValueError("`since`, `until`, `as_of` and `label_delay` need a `stream`")
        return self


class RetrainingJob(Spec):
    model: str
    request: RetrainRequest
    # The name of the key that sent it.
    by: str | None = None


class Retraining(BaseModel):
    """A new version beside the live one, on rows that neither learnt from."""

    baseline: str = Field(description="The live version, as `name:version`.")
    n_rows: int
    metric: str
    old: Estimate
    new: Estimate
    differences: dict[str, Estimate] = Field(description="Each metric, the new less the old.")
    is_not_worse: bool = Field(description="False too if the rows are too few to tell.")
    verdict: str


class Retrained(Model):
    """The new version. It has taken over if `aliases` holds the alias that was asked for."""

    retraining: Retraining
