from datetime import datetime
from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from counterpoise.types import Spec
from counterpoise_service.schemas import PRINTABLE, Resource

# Each allows all that those before it do.
KeyScope: TypeAlias = Literal["predict", "read", "write", "admin"]


class KeyRequest(Spec):
    name: str = Field(
        min_length=1, max_length=100, pattern=PRINTABLE, description="Who or what holds the key."
    )
    scope: KeyScope = Field(default="write", description="Each includes those before it.")


class Key(Resource):
    """An API key, without its secret."""

    name: str
    project: str
    scope: KeyScope
    revoked_at: datetime | None


class NewKey(Key):
    secret: str = Field(description="Send it as `Authorization: Bearer SECRET`. Shown only once.")


class Identity(BaseModel):
    project: str
    scope: KeyScope
    name: str | None = Field(description="The key's name, or null where no key is needed.")
