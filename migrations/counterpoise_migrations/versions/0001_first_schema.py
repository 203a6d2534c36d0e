"""Datasets, jobs, reports and models."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _datasets()
    _jobs()
    _reports()
    _models()


def _datasets() -> None:
    _resource(
        "datasets",
        _required("name", sa.String),
        _required("origin", sa.String),
        _required("n_rows", sa.BigInteger),
        _required("n_bytes", sa.BigInteger),
        _required("chunk_rows", sa.JSON),
        _required("columns", sa.JSON),
        _required("warnings", sa.JSON),
    )
    _index("datasets", "project", "created_at")
    _part(
        "dataset_chunks",
        "dataset",
        _required("position", sa.Integer),
        _required("content", sa.LargeBinary),
    )


def _jobs() -> None:
    _resource(
        "jobs",
        _required("kind", sa.String),
        _required("request", sa.JSON),
        _required("status", sa.String),
        _required("progress", sa.Double),
        _required("message", sa.String),
        sa.Column("detail", sa.JSON),
        sa.Column("result", sa.String),
        sa.Column("error", sa.JSON),
        _required("attempts", sa.Integer),
        sa.Column("lease", sa.String),
        sa.Column("lease_ends", sa.Double),
        sa.Column("started_at", sa.DateTime(timezone=True)),
        sa.Column("ended_at", sa.DateTime(timezone=True)),
    )
    _index("jobs", "project", "created_at")
    _index("jobs", "status", "created_at")


def _reports() -> None:
    _resource(
        "reports",
        _required("collection", sa.String),
        _required("source_id", sa.String),
        _required("request", sa.JSON),
        _required("content", sa.JSON),
    )
    _index("reports", "project", "collection", "created_at")


def _models() -> None:
    _resource(
        "models",
        _required("name", sa.String),
        _required("version", sa.Integer),
        sa.Column("dataset_id", sa.String),
        _required("summary", sa.JSON),
        sa.Column("decision", sa.JSON),
        sa.Column("policy", sa.LargeBinary),
        _required("report", sa.JSON),
        sa.UniqueConstraint("project", "name", "version", name="uq_models_project_name_version"),
    )
    _index("models", "project", "created_at")
    _part(
        "model_file_parts",
        "model",
        _required("position", sa.Integer),
        _required("content", sa.LargeBinary),
    )
    _part(
        "model_metrics",
        "model",
        _required("name", sa.String),
        _required("position", sa.Integer),
        sa.Column("value", sa.Double),
        sa.Column("low", sa.Double),
        sa.Column("high", sa.Double),
        sa.Column("reason", sa.String),
    )
    _part(
        "model_decisions",
        "model",
        _required("number", sa.Integer),
        _required("decision", sa.JSON),
        _required("created_at", sa.DateTime(timezone=True)),
    )
    op.create_table(
        "model_names",
        _required("project", sa.String),
        _required("name", sa.String),
        _required("last_version", sa.Integer),
        sa.PrimaryKeyConstraint("project", "name", name="pk_model_names"),
    )
    counter = op.create_table(
        "model_revision",
        sa.Column("id", sa.Integer, nullable=False, autoincrement=False),
        _required("revision", sa.BigInteger),
        sa.PrimaryKeyConstraint("id", name="pk_model_revision"),
    )
    op.bulk_insert(counter, [{"id": 1, "revision": 0}])


def _resource(table: str, *items: sa.schema.SchemaItem) -> None:
    op.create_table(
        table,
        _required("id", sa.String(32)),
        _required("project", sa.String),
        _required("created_at", sa.DateTime(timezone=True)),
        *items,
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
    )


def _part(table: str, owner: str, key: sa.Column[Any], *columns: sa.Column[Any]) -> None:
    """A table whose rows belong to one dataset or model, and are told apart by `key`."""
    owner_id = f"{owner}_id"
    op.create_table(
        table,
        _required(owner_id, sa.String(32)),
        _required("project", sa.String),
        key,
        *columns,
        sa.PrimaryKeyConstraint(owner_id, key.name, name=f"pk_{table}"),
        sa.ForeignKeyConstraint(
            [owner_id], [f"{owner}s.id"], name=f"fk_{table}_{owner_id}", ondelete="CASCADE"
        ),
    )


def _required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _index(table: str, *columns: str) -> None:
    op.create_index(f"ix_{table}_{'_'.join(columns)}", table, list(columns))
