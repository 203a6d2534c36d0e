from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from counterpoise.notices import Warned, Warnings
from counterpoise.types import Spec
from counterpoise_service.models.schemas import ModelName, Parent


class Promotion(Spec):
    version: int = Field(ge=1, lt=10**9, description="The version that the alias is to mean.")


class Rollback(Spec):
    leaving: int | None = Field(
        default=None,
        ge=1,
        description="The version that the alias is to leave. If it means another, nothing changes. "
        "A rollback that follows a rollback must give it.",
    )


class Alias(Warned):
    """A movable name for one version, used as `name:alias`."""

    model_config = ConfigDict(from_attributes=True)

    name: str
    alias: str
    version: int
    earlier: list[int] = Field(description="What it meant before. A rollback takes the last.")
    moved_at: datetime
    left: int | None = Field(default=None, description="In the reply to a move: what it meant.")
    warnings: Warnings = Field(default_factory=list)


class Lineage(BaseModel):
    """What a model was made from. An imported model has whatever its file says."""

    model_config = ConfigDict(extra="allow")

    name: ModelName | None = Field(default=None, description="What an import is called by default.")
    dataset_id: str | None = None
    dataset_name: str | None = None
    n_rows: int | None = None
    seed: int | None = None
    settings: dict[str, Any] | None = Field(default=None, description="The request to train.")
    versions: dict[str, str] | None = Field(default=None, description="Of the libraries.")
    parent: Parent | None = None


class ExportQuery(Spec):
    format: Literal["counterpoise", "joblib", "mlflow"] = "counterpoise"


class ImportOptions(Spec):
    name: ModelName | None = Field(
        default=None,
        description="By default, the one that it was exported under. A name in use gets its next "
        "version.",
    )
