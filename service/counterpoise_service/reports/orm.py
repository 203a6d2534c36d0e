from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from counterpoise_service.database.rows import Base, ResourceRow


class ReportRow(ResourceRow, Base):
    __tablename__ = "reports"
    __table_args__ = (Index(None, "project", "collection", "created_at"),)
    noun = "result"

    # The path's second part, such as `profiles`.
    collection: Mapped[str]
    source_id: Mapped[str]
    request: Mapped[dict[str, Any]]
    content: Mapped[dict[str, Any]] = mapped_column(deferred=True)
