"""What a caller asks of a round of labelling."""

from pydantic import Field

from counterpoise.types import Label, Spec

# The target that a table need not have yet.
NEW_TARGET = "label"
MAX_GIVEN_LABELS = 100_000


class GivenLabel(Spec):
    """A person's answer for one row."""

    row: int = Field(ge=1, description="The row's number, from 1.")
    label: Label | None = Field(description="Null skips the row: it is not offered again.")
    id: str | None = Field(
        default=None, description="If given, it must be the row's cell in `id_column`."
    )


class LabellingSpec(Spec):
    """A request for the rows that are most worth labelling next."""

    target: str = Field(
        default=NEW_TARGET,
        description="The column of classes, empty where a row has no label. If the table has no "
        "such column yet, leave this out.",
    )
    labels: list[GivenLabel] = Field(
        default_factory=list,
        max_length=MAX_GIVEN_LABELS,
        description="The answers from all rounds so far. They replace the table's own cells, and "
        "the last answer for a row counts.",
    )
    top: int = Field(default=20, ge=1, le=1_000, description="Rows to return.")
    random_share: float = Field(
        default=0.2,
        ge=0,
        le=1,
        description="The least share of them to draw at random, which keeps probabilities "
        "true. 1 gives a fair sample, on which a model can be evaluated.",
    )
    ignore: list[str] = Field(default_factory=list, description="Columns to leave out.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="Fixes every random choice.")
