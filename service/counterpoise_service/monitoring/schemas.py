from datetime import UTC, datetime
from typing import Literal

from pydantic import Field, field_validator

from counterpoise.decision import Rule
from counterpoise.types import Spec
from counterpoise_service.models.schemas import ModelSummary
from counterpoise_service.predictions.schemas import PredictOptions
from counterpoise_service.schemas import Resource


class LabelOptions(PredictOptions):
    id: str | None = Field(
        default=None, description="A column that identifies a row, which then counts only once."
    )
    complete: bool = Field(
        default=False, description="Vouch that no row was left out because of its score."
    )


class Labels(Resource):
    """One post of scored rows. Their scores and labels are kept, and none of their values."""

    model_id: str
    n_rows: int
    n_labelled: int


class Period(Spec):
    since: datetime | None = Field(default=None, description="Only labels posted from then on.")

    @field_validator("since")
    @classmethod
    def _in_utc(cls, moment: datetime | None) -> datetime | None:
        if moment and moment.year in (1, 9999):
            raise ValueError("the year is out of range")
        return moment and (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC))


class RefitRequest(Period):
    what: Literal["threshold", "calibration"] = Field(
        description="A threshold moves this version's decision; a calibration makes a new version."
    )
    decision: Rule | None = Field(default=None, description="By default, the model's last rule.")


class Refitted(ModelSummary):
    warnings: list[str]
