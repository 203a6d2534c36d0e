"""A model's file in SQL, and a decision stored apart from it. Importing this loads no Numba."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from counterpoise.scoring import Policy
from counterpoise.scoring.storage.archive import read_archive, write_archive
from counterpoise_service.models.orm import FilePartRow

PART_BYTES = 16 << 20


def write_file(session: Session, model_id: str, content: bytes) -> None:
    for position, start in enumerate(range(0, len(content), PART_BYTES)):
        part = content[start : start + PART_BYTES]
        session.add(FilePartRow(model_id=model_id, position=position, content=part))
        session.flush()


def read_file(session: Session, model_id: str) -> bytes:
    parts = select(FilePartRow.content).filter_by(model_id=model_id).order_by(FilePartRow.position)
    return b"".join(session.scalars(parts))


def policy_to_bytes(policy: Policy) -> bytes:
    """Resolved, so that a later release cannot come to another threshold for the same rule."""
    return write_archive({}, {"policy": policy})


def policy_from_bytes(content: bytes) -> Policy:
    return read_archive(content)[1]["policy"]
