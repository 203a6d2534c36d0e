"""Streams, their entries, and the ids of their events."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "streams",
        sa.Column("id", sa.String(32), nullable=False),
        sa.Column("project", sa.String, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("dataset_id", sa.String, nullable=False),
        sa.Column("head", sa.BigInteger, nullable=False),
        sa.Column("generation", sa.Integer, nullable=False),
        sa.Column("n_events", sa.BigInteger, nullable=False),
        sa.Column("n_labelled", sa.BigInteger, nullable=False),
        sa.Column("oldest", sa.Double),
        sa.Column("newest", sa.Double),
        sa.Column("last_event_at", sa.DateTime(timezone=True)),
        sa.Column("last_label_at", sa.DateTime(timezone=True)),
        sa.Column("models", sa.JSON, nullable=False),
        sa.Column("layout", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_streams"),
        sa.UniqueConstraint("project", "name", name="uq_streams_project_name"),
    )
    op.create_table(
        "stream_segments",
        sa.Column("stream_id", sa.String(32), nullable=False),
        sa.Column("last", sa.BigInteger, nullable=False, autoincrement=False),
        sa.Column("project", sa.String, nullable=False),
        sa.Column("n_entries", sa.Integer, nullable=False),
        sa.Column("oldest", sa.Double, nullable=False),
        sa.Column("newest", sa.Double, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("stream_id", "last", name="pk_stream_segments"),
        sa.ForeignKeyConstraint(
            ["stream_id"], ["streams.id"], name="fk_stream_segments_stream_id", ondelete="CASCADE"
        ),
    )
    # Compared as bytes: faster than by a language's rules, and a stream's keys are one range.
    key = sa.String().with_variant(sa.String(collation="C"), "postgresql")
    op.create_table(
        "stream_ids",
        sa.Column("key", key, nullable=False),
        sa.Column("summary", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("key", name="pk_stream_ids"),
        sqlite_with_rowid=False,
    )
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER TABLE stream_segments ALTER content SET STORAGE EXTERNAL")
