"""The base of everything that a stored model is made of."""

from dataclasses import fields
from typing import Any, ClassVar

KINDS: dict[str, type["Record"]] = {}


class Record:
    """A frozen dataclass of arrays, JSON values, other records and tuples of records.

    A subclass names its `kind`, which identifies it in a model file for good. Its `check` runs
    whenever one is made, so a record that exists is safe to hand to a kernel. A field that
    is added later needs a default, under which older files answer as they did.

    A kind that `is_shared` is stored once, however many others hold it. It must hold no records
    itself, or a small file could unfold without end.
    """

    kind: ClassVar[str]
    is_shared: ClassVar[bool] = False
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind is not None:
            cls.kind = kind
            KINDS[kind] = cls

    def __post_init__(self) -> None:
        self.check()

    def check(self) -> None:
        """Raise `DamagedModelError` unless the fields agree with each other."""

    def __getstate__(self) -> dict[str, Any]:
        """The fields alone: compiled scorers are rebuilt where they are needed."""
        return {field.name: getattr(self, field.name) for field in fields(self)}
