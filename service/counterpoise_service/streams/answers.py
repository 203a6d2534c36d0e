"""What a model answered, as columns of the entries: enough to repeat the reply and to judge it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
import polars as pl

from counterpoise import scoring
from counterpoise.notices import details_of, from_details
from counterpoise.types import Floats
from counterpoise_service.errors import ConflictError
from counterpoise_service.predictions.cache import ServedModel
from counterpoise_service.predictions.scoring import ScoringResult
from counterpoise_service.streams.layout import OWN_PREFIX

if TYPE_CHECKING:
    from counterpoise.scoring import Answers, Policy

# The version's id, the reference that it was asked by, and the reply apart from its rows, as JSON.
MODEL, REFERENCE, REPLY = (OWN_PREFIX + name for name in ("model", "reference", "reply"))
# The decided class's code, and whether that is an alert.
DECISION, IS_FLAGGED = OWN_PREFIX + "decision", OWN_PREFIX + "flagged"
# The result of `score_matrix`, and the figures of the reply.
SCORES, FIGURES = OWN_PREFIX + "scores", OWN_PREFIX + "figures"
# The one figure that says most: the positive class's probability, or the value.
SCORE = OWN_PREFIX + "score"


@dataclass(frozen=True)
class RequestedModel:
    """A model as a request asked for it."""

    served: ServedModel
    reference: str
    policy: "Policy | None"

    def has_given(self, model_id: str, reference: str) -> bool:
        """Whether an earlier answer is the one to repeat, though an alias may have moved since."""
        return model_id == self.served.id or reference == self.reference

    def describe(self, answers: "Answers", warnings: list[str]) -> str:
        fields: dict[str, Any] = {"model": self.served.id}
        fields["threshold"] = self.policy.threshold if self.policy else None
        if self.policy and (outlook := self.policy.outlook):
            fields |= {"level": outlook.level, "side": outlook.side}
        described = {
            "fields": fields,
            "classes": answers.model.classes,
            "figures": {name: values.dtype.str for name, values in answers.figures.items()},
            "warnings": details_of(warnings),
        }
        return orjson.dumps(described, option=orjson.OPT_SERIALIZE_NUMPY).decode()

    def columns(self, scores: Floats, answers: "Answers", replies: list[str]) -> list[pl.Series]:
        figures = np.column_stack(list(answers.figures.values())).astype(float)
        return [
            pl.Series(MODEL, [self.served.id]).new_from_index(0, len(scores)),
            pl.Series(REFERENCE, [self.reference]).new_from_index(0, len(scores)),
            pl.Series(REPLY, replies, pl.String),
            pl.Series(DECISION, answers.codes.astype(np.int16)),
            pl.Series(IS_FLAGGED, answers.is_flagged),
            pl.Series(SCORE, figures[:, answers.model.positive or 0]),
            _lists(SCORES, scores),
            _lists(FIGURES, figures),
        ]

    def repeat(self, entries: pl.DataFrame, warnings: list[str]) -> ScoringResult:
        """The reply that these entries hold. What is not by row is that of the first."""
        first, *others = map(orjson.loads, entries[REPLY].unique(maintain_order=True))
        shape = [first["classes"], first["figures"]]
        if bool(first["classes"]) != bool(self.served.model.classes) or any(
            [other["classes"], other["figures"]] != shape for other in others
        ):
            raise ConflictError(
                "Some of these events were answered before, by a version with other classes or "
                "figures. Send the new events on their own."
            )
        by_name = zip(first["figures"].items(), matrix(entries[FIGURES]).T, strict=True)
        figures = {name: values.astype(dtype) for (name, dtype), values in by_name}
        codes, fields = entries[DECISION].to_numpy().astype(np.intp), first["fields"]
        if first["classes"] != list(self.served.model.classes):
            fields["labels"] = [first["classes"][code] for code in codes]
            codes = np.zeros_like(codes)
        said = (text for reply in (first, *others) for text in from_details(reply["warnings"]))
        answers = scoring.Answers(self.served.model, codes, figures)
        return ScoringResult(answers, self.policy, list(dict.fromkeys([*said, *warnings])), fields)


def matrix(lists: pl.Series) -> Floats:
    """Lists of one length, as the rows of a matrix."""
    return lists.list.to_array(len(lists[0])).to_numpy() if len(lists) else np.zeros((0, 0))


def _lists(name: str, values: Floats) -> pl.Series:
    """Not arrays, since models that share a stream may differ in their widths."""
    return pl.Series(name, np.ascontiguousarray(values)).cast(pl.List(pl.Float64))
