"""What a model says about some rows, as the named columns that files and protocols share."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from counterpoise.scoring.distribution import EXTREME, VALUE
from counterpoise.scoring.policy import Policy
from counterpoise.tables import as_frame
from counterpoise.types import Codes, Floats, class_key

if TYPE_CHECKING:
    from counterpoise.scoring.model import Model


class Answers(NamedTuple):
    """`codes` are the decided classes; for regression, 1 is an alert."""

    model: "Model"
    codes: Codes
    figures: dict[str, NDArray[Any]]

    @classmethod
    def of(cls, model: "Model", scores: Floats, policy: Policy | None) -> "Answers":
        """From the result of `score_matrix`."""
        if not model.classes:
            values = scores[:, VALUE].copy()
            figures = {"value": values, **(policy.assess(scores) if policy else {})}
            if scores.shape[1] > EXTREME:
                figures["extreme_value"] = scores[:, EXTREME].copy()
            return cls(model, figures.get("alert", np.zeros(len(values))).astype(np.intp), figures)
        probabilities = policy.adjust(scores) if policy else scores
        codes = policy.decide(probabilities) if policy else probabilities.argmax(axis=1)
        by_class = zip(model.classes, probabilities.T.copy(), strict=True)
        return cls(model, codes, {f"probability_{class_key(label)}": p for label, p in by_class})

    @classmethod
    def for_rows(cls, model: "Model", rows: Any, policy: Policy | None) -> "Answers":
        """From rows in any form that `Model.predict` takes."""
        rows = rows if isinstance(rows, list) else as_frame(rows)
        return cls.of(model, model.score_matrix(model.encode(rows).X), policy)

    @classmethod
    def empty(cls, model: "Model", policy: Policy | None) -> "Answers":
        """No rows, but the names and types of the columns that answers will have."""
        return cls.of(
            model, np.zeros((0, getattr(model, "n_scores", len(model.classes) or 1))), policy
        )

    @property
    def n_flagged(self) -> int:
        """The rows that got the positive class, or an alert."""
        positive = self.model.positive if self.model.classes else 1
        return int(np.count_nonzero(self.codes == positive))

    def columns(self) -> dict[str, NDArray[Any]]:
        labels = {"label": self.model.labels[self.codes]} if self.model.classes else {}
        return labels | self.figures

    def to_frame(self) -> pl.DataFrame:
        frame = pl.DataFrame(self.figures)
        if not self.model.classes:
            return frame
        labels = pl.Series("label", self.model.classes, strict=False)
        return frame.insert_column(0, labels.gather(self.codes))
