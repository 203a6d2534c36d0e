"""Parameters that several samplers share."""

from typing import Annotated, Any, TypeAlias

from pydantic import Field

from counterpoise.method import Nested
from counterpoise.neighbors import Metric

MAX_NEIGHBOURS = 100

Share: TypeAlias = Annotated[float, Field(gt=0, le=1)]
Shares: TypeAlias = Share | dict[Any, Share]
Ratio: TypeAlias = Annotated[
    Shares,
    Field(
        description="A class's size over the largest class's after resampling, above 0 and at "
        "most 1: one number for all classes, or a mapping from class to number."
    ),
]
Distance: TypeAlias = Annotated[
    Metric,
    Field(
        description="How far apart rows are. `scaled` is Euclidean on standardized columns, "
        "`euclidean` takes numbers as they are, `gower` scales by range, and `hvdm` compares "
        "categories by their class shares."
    ),
]
Partners: TypeAlias = Annotated[
    int,
    Field(ge=1, le=MAX_NEIGHBOURS, description="How many nearest rows a partner is drawn from."),
]
Voters: TypeAlias = Annotated[
    int, Field(ge=1, le=MAX_NEIGHBOURS, description="How many nearest rows judge each row.")
]
AN_OVERSAMPLER = Nested("resampler", "oversampler")
