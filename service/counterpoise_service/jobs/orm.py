from datetime import datetime
from typing import Any

from sqlalchemy import Double, Index
from sqlalchemy.orm import Mapped, mapped_column

from counterpoise_service.database.rows import Base, ResourceRow


class JobRow(ResourceRow, Base):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "project", "created_at"), Index(None, "status", "created_at"))
    noun = "job"

    kind: Mapped[str]
    request: Mapped[dict[str, Any]]
    status: Mapped[str] = mapped_column(default="queued")
    progress: Mapped[float] = mapped_column(Double, default=0.0)
    message: Mapped[str] = mapped_column(default="queued")
    detail: Mapped[dict[str, Any] | None]
    result: Mapped[str | None]
    error: Mapped[dict[str, Any] | None]
    attempts: Mapped[int] = mapped_column(default=0)
    # New with each attempt, so that an earlier holder's writes match no row.
    lease: Mapped[str | None]
    lease_ends: Mapped[float | None] = mapped_column(Double)
    started_at: Mapped[datetime | None]
    ended_at: Mapped[datetime | None]
