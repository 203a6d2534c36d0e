"""What a caller asks of training."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from counterpoise.decision import ClassMetric, RelevanceSpec, Rule
from counterpoise.history.specs import MAX_LAGS, HistorySpec
from counterpoise.method import PipelineSpec
from counterpoise.types import Label, Task
from counterpoise.validation.specs import StructureSpec


class TrainSpec(StructureSpec):
    """A request for a model. Only `target` is required."""

    task: Task | None = Field(default=None, description="By default, inferred from the target.")
    positive: Label | None = Field(
        default=None, description="The class of interest; by default, the rarest."
    )
    time_budget_s: float = Field(
        default=60,
        gt=0,
        le=86_400,
        description="A cap on the whole job, which stops sooner once nothing improves.",
    )
    pipeline: PipelineSpec | None = Field(
        default=None, description="Fit this pipeline instead of searching."
    )
    metric: ClassMetric | Literal["sera", "rmse", "mae"] | None = Field(
        default=None,
        description="What ranks the candidates: by default `average_precision`, or for "
        "regression `rmse`, which makes `values` expected values; `mae` makes them medians and "
        "`sera` aims them at the extremes.",
    )
    decision: Rule | None = Field(
        default=None, description="How probabilities become labels; by default, the best F1."
    )
    relevance: RelevanceSpec | None = Field(
        default=None,
        description="For regression: which values are rare. By default, the boxplot's outliers.",
    )
    score: str | Annotated[dict[str, str], Field(min_length=1)] | None = Field(
        default=None,
        description="A column of another system's scores, to calibrate and decide on in place of "
        "training. For more than two classes, a column by label.",
    )
    history: HistorySpec | None = Field(
        default=None,
        description="Learn from the earlier rows of each card, machine or patient. Such a model "
        "must be sent the rows since its training.",
    )
    lags: int = Field(
        default=0,
        ge=0,
        le=MAX_LAGS,
        description="For regression over `time`: this many earlier values of the target become "
        "features.",
    )
    horizon: float = Field(
        default=0,
        ge=0,
        description="How far ahead to forecast, in the units of `gap`: no lag is more recent. By "
        "default, one step.",
    )
    series: str | None = Field(
        default=None, description="A column, such as a shop, whose values each have their own lags."
    )
    monotone: dict[str, Literal[-1, 0, 1]] = Field(
        default_factory=dict,
        description="By column: 1 if a higher value may never lower the probability of the "
        "positive class, or the predicted value, and -1 if it may never raise it.",
    )
    n_folds: int = Field(default=5, ge=2, le=20, description="The folds of cross-validation.")
    blend: bool = Field(
        default=True, description="False keeps the one best pipeline, fitted on all rows."
    )
    learners: list[str] | None = Field(
        default=None, min_length=1, description="Search only these learners."
    )
    resamplers: list[str] | None = Field(
        default=None, description="Search only these resamplers, beside `none`."
    )
    max_scoring_us: float | None = Field(
        default=None,
        gt=0,
        description="The most microseconds of one core that the model may take for a row of a "
        "batch. By default a blend is trimmed to 200.",
    )

    @property
    def least_gap(self) -> float:
        return max(self.gap, self.horizon)

    @property
    def quantities(self) -> list[str]:
        return [*self.coordinates, *self.monotone]

    @property
    def score_names(self) -> list[str]:
        return [self.score] if isinstance(self.score, str) else [*(self.score or {}).values()]

    @model_validator(mode="after")
    def _require_agreement(self) -> Self:
        if self.lags and self.time is None:
            raise ValueError("`lags` needs `time`, the column that orders the rows")
        if not self.lags and (self.horizon or self.series is not None):
            raise ValueError("`horizon` and `series` shape the lag features, so they need `lags`")
        if self.series is not None and self.series in (self.target, self.time):
            raise ValueError("`series` must be another column than the target and `time`")
        if self.history is not None:
            if self.lags or self.validation == "shuffled":
                raise ValueError("`history` goes with neither `lags` nor shuffled `validation`")
            if {self.target, self.time, self.weight, *self.ignore} & set(self.history.columns):
                raise ValueError("an entity cannot be the target, `time`, `weight` or in `ignore`")
        learns = (self.pipeline, self.learners, self.resamplers, self.lags, self.monotone)
        if self.score is not None and (any(learns) or self.history is not None):
            raise ValueError("with `score` nothing is trained, so leave out what shapes a training")
        if {*self.named_columns, *self.ignore} & set(self.score_names):
            raise ValueError("`score` cannot be the target, a column with another role, or ignored")
        if self.pipeline and (self.learners or self.resamplers):
            raise ValueError("`learners` and `resamplers` narrow a search, which `pipeline` skips")
        return self
