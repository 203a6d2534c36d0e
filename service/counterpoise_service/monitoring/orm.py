from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from counterpoise_service.database.rows import Base, ResourceRow


class LabelsRow(ResourceRow, Base):
    """One post of scored rows with their true labels."""

    __tablename__ = "model_labels"
    __table_args__ = (Index(None, "model_id", "created_at"),)
    noun = "post of labels"

    model_id: Mapped[str] = mapped_column(ForeignKey("models.id", ondelete="CASCADE"))
    name: Mapped[str | None]
    id_column: Mapped[str | None]
    unlabelled: Mapped[str | None]
    n_rows: Mapped[int]
    n_labelled: Mapped[int]
    content: Mapped[bytes] = mapped_column(deferred=True)
