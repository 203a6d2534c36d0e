"""The history of each model name, versions that are held back, and the names of posted labels."""

from collections import Counter
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    held_back = sa.Column("is_held_back", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("models", held_back)
    op.add_column("models", sa.Column("name_in_file", sa.String))
    op.add_column("model_decisions", sa.Column("by", sa.String))
    op.add_column("model_decisions", sa.Column("aim", sa.JSON))
    for name in ("name", "id_column", "unlabelled"):
        op.add_column("model_labels", sa.Column(name, sa.String))
    changes = op.create_table(
        "model_changes",
        sa.Column("project", sa.String, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("by", sa.String),
        sa.Column("action", sa.String, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("alias", sa.String),
        sa.Column("left", sa.Integer),
        sa.Column("decision", sa.JSON(none_as_null=True)),
        sa.PrimaryKeyConstraint("project", "name", "number", name="pk_model_changes"),
    )
    op.bulk_insert(changes, _known_changes())


def _known_changes() -> list[dict[str, Any]]:
    """What the older tables tell: every decision, and each alias's last move, but not by whom."""
    connection, moment = op.get_bind(), sa.DateTime(timezone=True)
    decisions = sa.text(
        "SELECT m.project, m.name, m.version, d.number, d.decision, d.created_at "
        "FROM model_decisions d JOIN models m ON m.id = d.model_id"
    ).columns(decision=sa.JSON, created_at=moment)
    aliases = sa.text(
        "SELECT project, name, version, alias, moved_at AS created_at FROM model_aliases"
    ).columns(created_at=moment)
    found: list[dict[str, Any]] = [
        dict(row, alias=None, action="added" if row["number"] == 1 else "decided")
        for row in connection.execute(decisions).mappings()
    ]
    found += [
        dict(row, decision=None, action="promoted")
        for row in connection.execute(aliases).mappings()
    ]
    numbers = Counter[tuple[str, str]]()
    for change in sorted(found, key=lambda change: change["created_at"]):
        numbers[key := (change["project"], change["name"])] += 1
        change["number"] = numbers[key]
    return found
