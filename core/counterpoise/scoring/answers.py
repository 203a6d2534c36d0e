"""What a model says about some rows, as the named columns that files and protocols share."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from counterpoise.scoring.amounts import Amounts
from counterpoise.scoring.distribution import EXTREME, VALUE
from counterpoise.scoring.policy import Policy
from counterpoise.scoring.prices import read_amounts
from counterpoise.tables import as_frame
from counterpoise.types import Codes, Floats, Mask, Matrix

if TYPE_CHECKING:
    from counterpoise.scoring.model import Model

PROBABILITY = "probability_"


class Answers(NamedTuple):
    """`codes` are the decided classes; for regression, 1 is an alert."""

    model: "Model"
    codes: Codes
    figures: dict[str, NDArray[Any]]

    @classmethod
    def of(
        cls, model: "Model", scores: Floats, policy: Policy | None, amounts: Amounts | None = None
    ) -> "Answers":
        """From the result of `score_matrix` and, for costs from a column, of `read_amounts`."""
        if not model.classes:
            values = scores[:, VALUE].copy()
            figures = {"value": values, **(policy.assess(scores, amounts) if policy else {})}
            if scores.shape[1] > EXTREME:
                figures["extreme_value"] = scores[:, EXTREME].copy()
            return cls(model, figures.get("alert", np.zeros(len(values))).astype(np.intp), figures)
        probabilities = policy.adjust(scores) if policy else scores
        by_class = probabilities.T.copy()
        # Indexing an array is several times as fast as iterating over it.
        figures = {name: by_class[at] for at, name in enumerate(model.probability_columns)}
        if policy is None:
            return cls(model, probabilities.argmax(axis=1), figures)
        if policy.prices is None:
            return cls(model, policy.decide(probabilities), figures)
        costs = policy.prices.costs(len(scores), amounts)
        codes = policy.decide(probabilities, costs)
        return cls(model, codes, figures | policy.expected_cost(probabilities, codes, costs))

    @classmethod
    def for_rows(
        cls, model: "Model", rows: Any, policy: Policy | None, X: "Matrix | None" = None
    ) -> "Answers":
        """From rows in any form that `Model.predict` takes. `X` spares encoding them again."""
        if not isinstance(rows, list) and (X is None or (policy and policy.columns)):
            rows = as_frame(rows)
        amounts = read_amounts(policy, rows).amounts
        scores = model.score_matrix(model.encode(rows).X if X is None else X)
        return cls.of(model, scores, policy, amounts)

    @classmethod
    def for_held_out(cls, model: "Model", policy: Policy) -> "Answers | None":
        """Those of the model's held-out rows, unless it lacks them or the amounts to price them."""
        rows = model.held_out
        if rows is None or (policy.prices and not policy.prices.can_price(rows.amounts)):
            return None
        return cls.of(model, rows.predictions.reshape(len(rows.y), -1), policy, rows.amounts)

    @classmethod
    def empty(cls, model: "Model", policy: Policy | None) -> "Answers":
        """No rows, but the names and types of the columns that answers will have."""
        return cls.of(model, np.zeros((0, model.n_scores)), policy)

    @property
    def is_flagged(self) -> Mask:
        """The rows that got the positive class, or an alert."""
        return self.codes == (self.model.positive if self.model.classes else 1)

    @property
    def n_flagged(self) -> int:
        return int(np.count_nonzero(self.is_flagged))

    @property
    def probabilities(self) -> dict[str, Floats]:
        """By class, as JSON spells it."""
        named = self.figures.items()
        return {n.removeprefix(PROBABILITY): p for n, p in named if n.startswith(PROBABILITY)}

    def columns(self) -> dict[str, NDArray[Any]]:
        labels = {"label": self.model.labels[self.codes]} if self.model.classes else {}
        return labels | self.figures

    def to_frame(self) -> pl.DataFrame:
        frame = pl.DataFrame(self.figures)
        if not self.model.classes:
            return frame
        labels = pl.Series("label", self.model.classes, strict=False)
        return frame.insert_column(0, labels.gather(self.codes))
