"""What a dataset needs to be retyped, and the choices that are kept with it."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("datasets", sa.Column("spelt_columns", sa.JSON))
    op.add_column(
        "datasets", sa.Column("first_chunk", sa.Integer, nullable=False, server_default="0")
    )
    op.add_column("datasets", sa.Column("retyped_at", sa.DateTime(timezone=True)))
    op.add_column("datasets", sa.Column("choice", sa.JSON))
