from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, Double, ForeignKey, Index, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from counterpoise_service.database.rows import Base, Owned, ResourceRow, utc_now


class OfModel(Owned):
    """A row that goes when its model does."""

    model_id: Mapped[str] = mapped_column(
        ForeignKey("models.id", ondelete="CASCADE"), primary_key=True, sort_order=-1
    )


class MetricRow(OfModel, Base):
    __tablename__ = "model_metrics"

    name: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int]
    value: Mapped[float | None] = mapped_column(Double)
    low: Mapped[float | None] = mapped_column(Double)
    high: Mapped[float | None] = mapped_column(Double)
    reason: Mapped[str | None]


class ModelRow(ResourceRow, Base):
    __tablename__ = "models"
    __table_args__ = (
        UniqueConstraint("project", "name", "version"),
        Index(None, "project", "created_at"),
    )
    noun = "model"

    name: Mapped[str]
    version: Mapped[int]
    # No foreign key: a model outlives its dataset.
    dataset_id: Mapped[str | None]
    # The bare name passes over a version that is held back.
    is_held_back: Mapped[bool] = mapped_column(default=False, server_default=false())
    # A file that holds the version's name can be exported as it is.
    name_in_file: Mapped[str | None]
    # What lists show, and the rest of the training report.
    summary: Mapped[dict[str, Any]]
    report: Mapped[dict[str, Any]] = mapped_column(deferred=True)
    decision: Mapped[dict[str, Any] | None]
    # Null while the decision is the one inside the model's file.
    policy: Mapped[bytes | None] = mapped_column(deferred=True)
    metrics: Mapped[list[MetricRow]] = relationship(
        order_by=MetricRow.position, cascade="all, delete-orphan", passive_deletes=True
    )
    aliases: Mapped[list["AliasRow"]] = relationship(
        primaryjoin="and_(foreign(AliasRow.project) == ModelRow.project, "
        "foreign(AliasRow.name) == ModelRow.name, foreign(AliasRow.version) == ModelRow.version)",
        order_by="AliasRow.alias",
        viewonly=True,
    )


class FilePartRow(OfModel, Base):
    """A piece of a model's file, which may be larger than one SQL value can be."""

    __tablename__ = "model_file_parts"

    position: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class DecisionRow(OfModel, Base):
    """One of the default decisions that a model has had."""

    __tablename__ = "model_decisions"

    number: Mapped[int] = mapped_column(primary_key=True)
    decision: Mapped[dict[str, Any]]
    # The rule that a refitted threshold was to meet.
    aim: Mapped[dict[str, Any] | None]
    by: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=utc_now)


class ChangeRow(Owned, Base):
    """One entry in the audit log of a name. No deletion removes it."""

    __tablename__ = "model_changes"

    project: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    by: Mapped[str | None]
    action: Mapped[str]
    version: Mapped[int]
    alias: Mapped[str | None]
    left: Mapped[int | None]
    decision: Mapped[dict[str, Any] | None]


class NameRow(Owned, Base):
    """Remembers a name's last version, so that a deleted version's number is never reused."""

    __tablename__ = "model_names"

    project: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    last_version: Mapped[int]


class AliasRow(Owned, Base):
    """A movable name for one version, with the versions that it meant before."""

    __tablename__ = "model_aliases"

    project: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    alias: Mapped[str] = mapped_column(primary_key=True)
    version: Mapped[int]
    earlier: Mapped[list[Any]]
    moved_at: Mapped[datetime]


class RevisionRow(Base):
    """One row that counts changes to any model. Server processes watch it."""

    __tablename__ = "model_revision"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    revision: Mapped[int] = mapped_column(BigInteger)
