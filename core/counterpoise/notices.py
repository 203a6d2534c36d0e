"""Warnings with stable codes. People read the sentence, and programs read the code and fields."""

from typing import Annotated, Any, Self, TypeAlias

from pydantic import BaseModel, Field, WrapValidator, computed_field, model_validator


class Notice(str):
    """A warning's sentence, which also carries its `code` and the JSON values that it speaks of.

    Each code is worded in one place, and `docs/reference/warnings.md` lists them all.

    Examples
    --------
    >>> notice = Notice("column_left_out", "Left out: 'id'.", columns=["id"])
    >>> notice.code, notice.fields, notice == "Left out: 'id'."
    ('column_left_out', {'columns': ['id']}, True)
    """

    code: str
    fields: dict[str, Any]

    def __new__(cls, code: str, message: str, /, **fields: Any) -> Self:
        notice = super().__new__(cls, message)
        notice.code, notice.fields = code, fields
        return notice

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.code, str(self)


def said_of(subject: str, warning: str) -> str:
    """The same warning, said of one among several tables, pipelines or models."""
    text = f"{subject}: {warning}"
    return Notice(warning.code, text, **warning.fields) if isinstance(warning, Notice) else text


def code_of(warning: str) -> str:
    """A warning's code. One that was stored as a bare sentence has the code `other`."""
    return warning.code if isinstance(warning, Notice) else "other"


class WarningDetail(BaseModel):
    code: str = Field(description="Stays the same when the wording changes.")
    message: str = Field(description="The sentence in `warnings`.")
    fields: dict[str, Any] = Field(default={}, description="What the sentence speaks of.")


def details_of(warnings: list[str]) -> list[dict[str, Any]]:
    """Warnings as JSON, from which `from_details` makes them again."""
    return [
        {"code": code_of(text), "message": str(text), "fields": getattr(text, "fields", {})}
        for text in warnings
    ]


def from_details(details: list[Any]) -> list[str]:
    checked = map(WarningDetail.model_validate, details)
    return [Notice(detail.code, detail.message, **detail.fields) for detail in checked]


# Pydantic would turn a `Notice` into a plain string.
_KEEP_CODE = WrapValidator(lambda text, check: text if isinstance(text, Notice) else check(text))
Warnings: TypeAlias = list[Annotated[str, _KEEP_CODE]]


class Warned(BaseModel):
    """A result with a field `warnings: Warnings`, whose codes survive a trip through JSON."""

    @computed_field(description="Each of `warnings`, with its code.")  # type: ignore[prop-decorator]
    @property
    def warning_details(self) -> list[WarningDetail]:
        return [WarningDetail(**detail) for detail in details_of(vars(self)["warnings"])]

    @model_validator(mode="before")
    @classmethod
    def _restore_codes(cls, data: Any) -> Any:
        if not isinstance(data, dict) or "warning_details" not in data:
            return data
        data = dict(data)
        coded = {str(notice): notice for notice in from_details(data.pop("warning_details"))}
        return data | {"warnings": [coded.get(text, text) for text in data.get("warnings", coded)]}
