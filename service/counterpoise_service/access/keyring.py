"""The valid keys, held in memory, so that checking one takes no SQL."""

import hashlib
import secrets
import time
from threading import Lock

from sqlalchemy import select

from counterpoise_service.access.orm import KeyRow
from counterpoise_service.access.schemas import Key
from counterpoise_service.database.engine import Database


def new_secret() -> str:
    return f"cp_{secrets.token_hex(24)}"


def digest_of(secret: bytes) -> str:
    """A secret is 192 random bits, which no fast hash makes easier to guess."""
    return hashlib.sha256(secret).hexdigest()


class Keyring:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._valid: dict[str, Key] = {}
        self._revoked = frozenset[str]()
        self._read_at = 0.0
        self._reading = Lock()
        # Closed until the database has said otherwise.
        self.is_in_use = True

    def find(self, secret: bytes) -> Key | None:
        return self._valid.get(digest_of(secret))

    def is_revoked(self, key: Key) -> bool:
        return key.id in self._revoked

    def refresh(self) -> None:
        """Catch up with the database. Calls that arrive during one read share the next."""
        asked_at = time.monotonic()
        with self._reading:
            if self._read_at > asked_at:
                return
            started_at = time.monotonic()
            with self._database.read() as session:
                rows = session.scalars(select(KeyRow)).all()
            self._valid = {r.digest: Key.model_validate(r) for r in rows if r.revoked_at is None}
            self._revoked = frozenset(row.id for row in rows if row.revoked_at is not None)
            self.is_in_use, self._read_at = bool(rows), started_at
