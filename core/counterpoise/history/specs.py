"""What a caller asks of history."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from counterpoise.types import Spec

MAX_LAGS = 200


class HistorySpec(Spec):
    """Learn from each entity's earlier rows. `{}` takes the detected time and entities.

    Examples
    --------
    >>> HistorySpec(entities=["card"], links=[("payer", "payee")], label_delay=7).columns
    ['card', 'payer', 'payee']
    """

    entities: list[str] | None = Field(
        default=None,
        max_length=8,
        description="Columns whose values come back, such as a card. By default, those detected.",
    )
    links: list[tuple[str, str]] | None = Field(
        default=None,
        max_length=4,
        description="Pairs of columns that name the same kind of thing, such as a payer and a "
        "payee. By default, those detected.",
    )
    label_delay: float | None = Field(
        default=None,
        ge=0,
        description="How long after a row its label is known, in the units of `gap`. Without it "
        "no feature uses labels.",
    )
    windows: list[Annotated[float, Field(gt=0)]] | None = Field(
        default=None,
        min_length=1,
        max_length=8,
        description="How far back features look, in the units of `gap`. By default, chosen from "
        "the log's own pace.",
    )

    own_clock: bool | None = Field(
        default=None,
        description="Whether `time` starts again for each value of the first entity, as an "
        "engine's cycle does. By default, detected.",
    )

    @property
    def columns(self) -> list[str]:
        """The entities, with those that only `links` names."""
        linked = [name for pair in self.links or () for name in pair]
        return list(dict.fromkeys([*(self.entities or ()), *linked]))

    @model_validator(mode="after")
    def _require_pairs(self) -> Self:
        if any(first == second for first, second in self.links or ()):
            raise ValueError("each of `links` must name two different columns")
        return self
