"""How a search uses free text: as scores beside the other columns, and word by word."""

import numpy as np

from counterpoise.method import MethodSpec, PipelineSpec
from counterpoise.scoring import Predictor, WithText
from counterpoise.search.request import rounded_budget
from counterpoise.search.specs import TrainSpec
from counterpoise.search.trials import Data
from counterpoise.types import Matrix
from counterpoise.validation.plan import SplitPlan

# Of the budget, the most that the models of the text may take.
TEXT_SHARE = 0.15
# It weighs words against the other columns, which the scores do not.
ON_WORDS = PipelineSpec(learner=MethodSpec(name="linear", params={"C": 0.2}))


class TextStacking:
    """Scores the text once for each split, for all pipelines. Without text it changes nothing.

    Attributes
    ----------
    X, categorical
        The rows as most of the search's pipelines read them.
    """

    def __init__(self, data: Data, plan: SplitPlan, spec: TrainSpec) -> None:
        self.X: Matrix = data.X
        self.categorical: list[int] = data.context["categorical"]
        self.warnings: list[str] = []
        self._features = None
        if data.text is None or (spec.pipeline and spec.pipeline.text == "words"):
            return
        allowed = [*(split.training for split in plan.splits), np.arange(len(data.y))]
        seconds = TEXT_SHARE * rounded_budget(spec) / len(allowed)
        data.text_scores.extend(data.text.learn(rows, seconds) for rows in allowed)
        final = data.text_scores[-1]
        self.X, self._features = data.text.dense(final), data.text.export(final)
        self.categorical = [*self.categorical, *data.text.categorical]
        self.warnings = final.warnings

    def candidates(self, suggested: list[PipelineSpec]) -> list[PipelineSpec]:
        if self._features is None:
            return suggested
        scored = [pipeline.model_copy(update={"text": "scores"}) for pipeline in suggested]
        return [*scored[:4], ON_WORDS, *scored[4:]]

    def served(self, pipeline: PipelineSpec, predictor: Predictor) -> Predictor:
        """A member that takes encoded rows. All share the scores that were learnt from all rows."""
        if self._features is None or pipeline.text == "words":
            return predictor
        return WithText(self._features, predictor)
