"""What training reports, and what a recommendation holds."""

from typing import Any

import polars as pl
from pydantic import BaseModel, Field

from counterpoise.decision import Estimate
from counterpoise.display.blocks import Section
from counterpoise.display.displayed import Displayed
from counterpoise.method import MethodSpec, OptionalWeighting, TextReading
from counterpoise.notices import Warned, Warnings
from counterpoise.profile.results import Profile
from counterpoise.search.history.results import HistorySummary, HistoryTrial
from counterpoise.search.recommender.views import advice_section, advice_summary
from counterpoise.search.views import report_frame, report_sections, report_summary
from counterpoise.types import Label, Task
from counterpoise.validation.results import Validation


class Pairing(BaseModel):
    """A resampler and a learner, which together can be sent back as a `pipeline`."""

    resampler: MethodSpec
    learner: MethodSpec
    weighting: OptionalWeighting = None
    text: TextReading = "words"


class Member(Pairing):
    """One pipeline of the model."""

    weight: float = Field(description="Its share of the blend.")


class Members(BaseModel):
    """The pipelines that the model blends, the heaviest first."""

    members: list[Member]


class Entry(Pairing):
    """One pipeline that was tried. The best of many scores is a little too kind to its owner."""

    name: str
    score: float | None = Field(description="The search's metric on the held-out rows.")
    weight: float = Field(description="Its share of the blend.")
    n_rows: int = Field(description="The rows that each of its fits learnt from.")
    seconds: float = Field(description="The time that its fits took together.")
    scoring_us: float = Field(description="Microseconds that it would add to scoring a row.")
    resampling_gain: Estimate | None = Field(
        default=None,
        description="How much better `score` is than the same learner's with no resampling and a "
        "tuned threshold.",
    )


class Report(Displayed, Warned):
    """A trained model in figures. No row in `metrics` helped to choose its own prediction."""

    task: Task = Field(description="Classification or regression.")
    target: str = Field(description="The column that is predicted.")
    classes: list[Label] = Field(description="The labels, in the order of the probabilities.")
    positive: Label | None = Field(description="The class of interest. Null for a numeric target.")
    n_rows: int = Field(description="The rows that have a target.")
    pipeline: Members = Field(description="The members of the blend, with their weights.")
    decision: dict[str, Any] = Field(
        description="The default rule, and the threshold that meets it."
    )
    metric: str = Field(description="The metric that ranks the leaderboard.")
    metrics: dict[str, Estimate] = Field(
        description="Each metric on held-out rows, with its 95% interval."
    )
    validation: Validation | None = Field(description="Null if it was imported bare, or refitted.")
    history: HistorySummary | None = Field(default=None, description="Null without `history`.")
    history_trial: HistoryTrial | None = Field(
        default=None,
        description="For a log that was trained without `history`: what it would gain.",
    )
    findings: list[str] = Field(description="What the search found, in sentences.")
    leaderboard: list[Entry] = Field(description="Each pipeline that was tried, scored alone.")
    importance: dict[str, float] = Field(description="Each column's share of the Shapley values.")
    scoring_us: float | None = Field(description="Microseconds of one core for a row of a batch.")
    seconds: float = Field(description="How long the training took.")
    warnings: Warnings

    def summary(self) -> list[str]:
        return report_summary(self)

    def sections(self) -> list[Section]:
        return report_sections(self)

    def to_frame(self) -> pl.DataFrame:
        """A row for each metric, with its interval."""
        return report_frame(self)


class Recommendation(Pairing):
    """A pipeline that should do well on this table. A gain of 0.1 means 10% more average
    precision or, for a numeric target, 10% less RMSE."""

    expected_gain: float | None = Field(
        description="Its expected gain on new rows over the profile's `baseline`. Null if no trial "
        "fit beat chance."
    )
    resampling_gain: float | None = Field(
        default=None,
        description="Its expected gain over the same learner with no resampling. Null if it does "
        "not resample.",
    )
    trial_score: float | None = Field(
        default=None,
        description="Its average precision or RMSE in the trial fits. Null if it was not tried.",
    )
    reason: str


class Characterization(Profile):
    """A profile, and the pipelines that suit it, in the order of their expected gain."""

    recommendations: list[Recommendation]
    # The default is for stored profiles that name none.
    baseline: str = Field(
        default="smote + random_forest",
        description="What `expected_gain` is measured against: a random forest with no resampling.",
    )
    history_trial: HistoryTrial | None = Field(
        default=None, description="For a log: what `history` would gain."
    )

    def summary(self) -> list[str]:
        return [*super().summary(), *advice_summary(self)]

    def sections(self) -> list[Section]:
        findings, *others = super().sections()
        return [findings, advice_section(self), *others]
