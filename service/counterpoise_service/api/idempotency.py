"""`Idempotency-Key`: a repeated request gets the first one's reply, and acts no second time."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Header, Request
from pydantic import BaseModel
from sqlalchemy import Index, PrimaryKeyConstraint, delete, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Mapped, Session, mapped_column

from counterpoise.errors import InputError
from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.database.engine import Database
from counterpoise_service.database.rows import Base, Owned, utc_now

KEPT_FOR = timedelta(days=1)

Reply = TypeVar("Reply", bound=BaseModel)


class ReceiptRow(Owned, Base):
    """Committed together with what its request made, so that no crash can leave only one."""

    __tablename__ = "receipts"
    __table_args__ = (PrimaryKeyConstraint("project", "key"), Index(None, "project", "created_at"))

    key: Mapped[str]
    fingerprint: Mapped[str]
    reply: Mapped[dict[str, Any]]
    created_at: Mapped[datetime] = mapped_column(default=utc_now)


@dataclass(frozen=True)
class IdempotentWriter:
    database: Database
    key: str | None
    path: str

    def write(
        self,
        shape: type[Reply],
        prepare: Callable[[], Callable[[Session], Reply]],
        *request: BaseModel | bytes | Path,
    ) -> Reply:
        """`prepare` does the slow part, and returns what stores it. `request` is what was asked."""
        if self.key is None:
            save = prepare()
            with self.database.write() as session:
                return save(session)
        fingerprint = _fingerprint(self.path.encode(), *request)
        if (earlier := self._earlier(fingerprint)) is None:
            try:
                return self._with_receipt(prepare(), fingerprint)
            except IntegrityError:
                # The same request, sent again too soon, may have committed first.
                if (earlier := self._earlier(fingerprint)) is None:
                    raise
        return shape.model_validate(earlier)

    def _with_receipt(self, save: Callable[[Session], Reply], fingerprint: str) -> Reply:
        with self.database.write() as session:
            session.add(receipt := ReceiptRow(key=self.key, fingerprint=fingerprint, reply={}))
            session.flush()
            reply = save(session)
            receipt.reply = reply.model_dump(mode="json")
            expired = delete(ReceiptRow).where(ReceiptRow.created_at < utc_now() - KEPT_FOR)
            session.execute(expired, execution_options={"synchronize_session": False})
        return reply

    def _earlier(self, fingerprint: str) -> dict[str, Any] | None:
        with self.database.read() as session:
            receipt = session.scalar(select(ReceiptRow).filter_by(key=self.key))
        if receipt and receipt.fingerprint != fingerprint:
            raise InputError("This Idempotency-Key was used for another request. Send a new one.")
        return receipt.reply if receipt else None


def _fingerprint(*parts: BaseModel | bytes | Path) -> str:
    whole = hashlib.sha256()
    for part in parts:
        if isinstance(part, Path):
            with part.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        else:
            content = part if isinstance(part, bytes) else part.model_dump_json().encode()
            whole.update(hashlib.sha256(content).digest())
    return whole.hexdigest()


KEY_HEADER = Header(
    alias="Idempotency-Key",
    pattern=r"^[ -~]{1,255}$",
    description="Any unique text. For a day, the same request under it acts only once.",
)


async def _idempotent_writer(
    caller: CurrentCaller, request: Request, key: Annotated[str | None, KEY_HEADER] = None
) -> IdempotentWriter:
    return IdempotentWriter(caller.database, key, request.scope["path"])


Idempotency = Annotated[IdempotentWriter, Depends(_idempotent_writer)]
