from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import Field, TypeAdapter, field_validator, model_validator

from counterpoise.decision import Rule
from counterpoise.monitoring.results import Figures, Unlabelled
from counterpoise.notices import Warned, Warnings
from counterpoise_service.models.schemas import ModelSummary
from counterpoise_service.predictions.schemas import PredictOptions
from counterpoise_service.schemas import PRINTABLE, Resource
from counterpoise_service.streams.schemas import ActivityQuery, DueLabelsQuery, Moment

UNLABELLED = (
    "What a row without a label is: `unknown`; `ordinary`, where only rare rows get reported; or "
    "`random`, where a random few of each decision's rows were labelled."
)


class LabelOptions(PredictOptions):
    id: str | None = Field(
        default=None,
        pattern=PRINTABLE,
        description="A column that identifies a row. Without it, a row is known by its values.",
    )
    complete: bool = Field(
        default=False, description="Vouch that no row was left out for its score or its label."
    )
    unlabelled: Unlabelled = Field(default="unknown", description=UNLABELLED)
    name: str | None = Field(
        default=None, max_length=255, pattern=PRINTABLE, description="Such as the file's."
    )


class Labels(Resource):
    """One post of scored rows. Their scores and labels are kept, and none of their values."""

    model_id: str
    name: str | None = None
    id_column: str | None = None
    unlabelled: Unlabelled | None = None
    n_rows: int
    n_labelled: int


class PostedLabels(Warned, Labels):
    warnings: Warnings = Field(default_factory=list)


class LabelsQuery(DueLabelsQuery):
    stream: str | None = Field(
        default=None, description="Take the answers and labels from this stream, not from posts."
    )
    since: Moment | None = Field(
        default=None, description="Only labels posted, or a stream's events, from then on."
    )
    unlabelled: Unlabelled | None = Field(
        default=None, description=f"{UNLABELLED} By default, as each post said."
    )

    @field_validator("since")
    @classmethod
    def _in_utc(cls, moment: Moment | None) -> Moment | None:
        if isinstance(moment, float):
            return moment
        if moment and moment.year in (1, 9999):
            raise ValueError("the year is out of range")
        return moment and (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC))

    @model_validator(mode="after")
    def _require_stream(self) -> Self:
        if self.stream is None:
            for name in ("until", "as_of", "label_delay", "period"):
                if getattr(self, name, None) is not None:
                    raise ValueError(f"`{name}` needs a `stream`")
            if isinstance(self.since, float):
                self.since = self._in_utc(TypeAdapter(datetime).validate_python(self.since))
        return self


class PerformanceQuery(LabelsQuery, ActivityQuery):
    pass


class RefitRequest(LabelsQuery):
    what: Literal["threshold", "calibration"] = Field(
        description="A threshold moves this version's decision; a calibration makes a new version."
    )
    decision: Rule | None = Field(default=None, description="By default, the model's last rule.")
    preview: bool = Field(
        default=False, description="Say what would come of it, and store nothing."
    )


class Refitted(Warned, ModelSummary):
    """The version as the refit leaves it. A preview has the id and number of the present one."""

    aim: dict[str, Any] = Field(description="The rule that was met on the live rows.")
    before: Figures = Field(description="On the live rows, under the decision until now.")
    after: Figures = Field(description="On the same rows, under the new one.")
    warnings: Warnings
