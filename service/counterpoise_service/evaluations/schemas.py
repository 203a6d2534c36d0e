from pydantic import Field

from counterpoise import evaluation
from counterpoise.evaluation.specs import MAX_MODELS, EvaluationSpec
from counterpoise.scoring.capacity import Names
from counterpoise_service.reports.schemas import ReportSummary
from counterpoise_service.schemas import OnDataset


class EvaluationRequest(OnDataset, EvaluationSpec):
    """A request to judge models on a dataset that holds their target."""

    models: Names = Field(
        min_length=1,
        max_length=MAX_MODELS,
        description="Each an id, a name, `name:version` or `name:alias`. The others are compared "
        "with the first.",
    )


class EvaluationOutcome(evaluation.Evaluation):
    model_ids: list[str] = Field(description="The version behind each of `models`.")


class Evaluation(EvaluationOutcome, ReportSummary):
    """The models' figures. Each is named as `name:version`."""
