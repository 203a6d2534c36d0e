"""Datasets, jobs, reports, models, keys and receipts."""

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
    _keys()
    _receipts()
    _store_compressed_as_is()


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
    op.create_table(
        "model_aliases",
        *(_required(name, sa.String) for name in ("project", "name", "alias")),
        _required("version", sa.Integer),
        _required("earlier", sa.JSON),
        _required("moved_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("project", "name", "alias", name="pk_model_aliases"),
    )
    _resource(
        "model_labels",
        _required("model_id", sa.String(32)),
        _required("n_rows", sa.Integer),
        _required("n_labelled", sa.Integer),
        _required("content", sa.LargeBinary),
        sa.ForeignKeyConstraint(
            ["model_id"], ["models.id"], name="fk_model_labels_model_id", ondelete="CASCADE"
        ),
    )
    _index("model_labels", "model_id", "created_at")
    counter = op.create_table(
        "model_revision",
        sa.Column("id", sa.Integer, nullable=False, autoincrement=False),
        _required("revision", sa.BigInteger),
        sa.PrimaryKeyConstraint("id", name="pk_model_revision"),
    )
    op.bulk_insert(counter, [{"id": 1, "revision": 0}])


def _keys() -> None:
    _resource(
        "api_keys",
        *(_required(name, sa.String) for name in ("name", "scope", "digest")),
        sa.Column("revoked_at", sa.DateTime(timezone=True)),
        sa.UniqueConstraint("digest", name="uq_api_keys_digest"),
    )


def _receipts() -> None:
    op.create_table(
        "receipts",
        *(_required(name, sa.String) for name in ("project", "key", "fingerprint")),
        _required("reply", sa.JSON),
        _required("created_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("project", "key", name="pk_receipts"),
    )
    _index("receipts", "project", "created_at")


def _store_compressed_as_is() -> None:
    """PostgreSQL would spend most of an upload's time on compressing these again."""
    if op.get_bind().dialect.name == "postgresql":
        for table in ("dataset_chunks", "model_file_parts"):
            op.execute(f"ALTER TABLE {table} ALTER content SET STORAGE EXTERNAL")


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
