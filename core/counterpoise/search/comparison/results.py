"""What a comparison finds."""

from typing import Literal

from pydantic import BaseModel, Field

from counterpoise.notices import Warned, Warnings
from counterpoise.search.comparison.specs import Entrant, Protocol
from counterpoise.types import Task
from counterpoise.validation.results import SplitScheme


class Score(BaseModel):
    """One pipeline on one dataset."""

    dataset: str
    pipeline: str
    value: float | None = Field(description="The mean over the folds in which it is defined.")
    folds: list[float | None] = Field(
        description="Repeat after repeat; the same for all pipelines."
    )
    reason: str | None = Field(default=None, description="Why there is no value.")


class Friedman(BaseModel):
    """Whether the pipelines' ranks differ at all."""

    statistic: float | None = None
    p_value: float | None = None
    reason: str | None = Field(default=None, description="Why there is no test.")


class PairTest(BaseModel):
    """Two pipelines, the better ranked first, over the datasets or a single dataset's folds."""

    first: str
    second: str
    wins: int
    ties: int
    losses: int
    difference: float = Field(description="The first's mean score minus the second's.")
    test: Literal["wilcoxon", "corrected_t"]
    p_value: float = Field(description="Two-sided.")
    p_holm: float = Field(description="Corrected for the number of pairs.")
    winner: str | None = Field(description="The better one, if `p_holm` is below `alpha`.")


class Analysis(BaseModel):
    """The scores under one metric, and what follows from them."""

    metric: str
    verdict: str
    ranks: dict[str, float] = Field(description="Mean ranks over the datasets, the best first.")
    means: dict[str, float] = Field(description="Mean scores over the datasets.")
    friedman: Friedman
    tests: list[PairTest]
    scores: list[Score]


class Comparison(Analysis, Warned):
    """The analysis under the deciding metric, and how it came about."""

    task: Task
    target: str
    protocol: Protocol
    alpha: float
    datasets: list[str]
    validation: dict[str, SplitScheme] = Field(
        default={}, description="How each dataset's rows were held out."
    )
    pipelines: list[Entrant]
    seconds: dict[str, float] = Field(description="Each pipeline's time to fit and predict.")
    other_metrics: dict[str, Analysis]
    warnings: Warnings
