from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from counterpoise_service.database.rows import Base, ResourceRow


class KeyRow(ResourceRow, Base):
    """A revoked key keeps its row, so that revoking the last one does not open the server."""

    __tablename__ = "api_keys"
    noun = "key"

    name: Mapped[str]
    scope: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    revoked_at: Mapped[datetime | None]
