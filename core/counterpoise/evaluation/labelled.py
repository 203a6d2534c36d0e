"""A table's labelled rows, read once for all the models that are judged on them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from counterpoise.decision.models import rule_of
from counterpoise.decision.reweighting import prevalence_shift
from counterpoise.decision.statistics import sums_by
from counterpoise.errors import InputError
from counterpoise.evaluation.columns import role_column, true_values, unweighted, weights_of
from counterpoise.evaluation.overlap import training_overlap
from counterpoise.evaluation.scored import ScoredRows
from counterpoise.evaluation.specs import EvaluationSpec
from counterpoise.notices import Notice, said_of
from counterpoise.scoring import Answers, HeldOutPredictions, Model, Top
from counterpoise.scoring.prices import read_amounts
from counterpoise.tables import Table, match_names
from counterpoise.types import Codes, Floats, Indices
from counterpoise.validation.roles import group_codes
from counterpoise.wording import counted, percent


@dataclass(frozen=True)
class LabelledTable:
    """`table` holds the `rows` of `whole` that have a label."""

    whole: Table
    table: Table
    rows: Indices
    y: Codes | Floats
    weights: Floats
    groups: Indices | None
    warnings: list[str]

    @classmethod
    def of(cls, model: Model, whole: Table, spec: EvaluationSpec) -> Self:
        rows, y = true_values(model, whole)
        table = whole if len(rows) == whole.n_rows else whole.take(rows)
        warnings = [] if whole.sample is None else [*whole.sample.warnings]
        if whole.sample is None and (n_left_out := whole.n_rows - len(rows)):
            message = f"Left out: {counted(n_left_out, 'row')} with no value for {model.target!r}."
            warnings.append(Notice("unlabelled_rows_left_out", message, n_rows=n_left_out))
        weights = _weights(model, table, spec.weight, warnings)
        if table.sample is not None:
            weights = weights * table.sample.weights
        group = spec.group or role_column(model, "group")
        group = group and match_names([group], whole.frame.columns).get(group)
        groups = group_codes(whole, group, rows) if group else None
        if model.classes:
            weights = _at_prevalence(model, y.astype(np.intp), weights, warnings)
        return cls(whole, table, rows, y, weights, groups, warnings)

    def scored_by(
        self, model: Model, name: str, top: Top | None, warnings: list[str]
    ) -> tuple[ScoredRows, int | None]:
        """The model's answers, and how many of the rows it was trained on. Adds to `warnings`."""
        # Unlabelled rows are scored too, since they are part of a later row's history.
        try:
            encoded = model.encode(self.whole.frame)
            priced = read_amounts(model.policy, self.table.frame)
        except InputError as error:
            raise InputError(f"{name} cannot score this table. {error}") from None
        scores = model.score_matrix(encoded.X)[self.rows]
        overlap = training_overlap(model, self.table.frame)
        said = [*encoded.warnings, *priced.warnings, overlap and overlap.notice]
        warnings += [said_of(name, text) for text in said if text]
        folds = np.zeros_like(self.rows)
        rows = HeldOutPredictions(
            self.y, scores, self.weights, folds, self.groups, amounts=priced.amounts
        )
        answers = Answers.of(model, scores, model.policy, priced.amounts)
        is_top = top.mask(answers, self.table.frame) if top else None
        return ScoredRows(model, rows, answers.codes, is_top), overlap.n_rows if overlap else None


def _weights(model: Model, table: Table, name: str | None, warnings: list[str]) -> Floats:
    name = name or role_column(model, "weight")
    if (weights := weights_of(model, table.frame, name)) is None:
        warnings += [unweighted(name)] if name else []
        return np.ones(table.n_rows)
    if np.isnan(weights).any() or not weights.any():
        raise InputError(f"Every labelled row needs a weight of 0 or more in {name!r}.")
    return weights


def _at_prevalence(model: Model, y: Codes, weights: Floats, warnings: list[str]) -> Floats:
    """A file sampled as the training rows were stands for traffic at the model's prevalence."""
    prevalence, positive = rule_of(model).prevalence, model.positive or 0
    if prevalence is None or model.policy is None or model.policy.shift is None:
        return weights
    sizes = sums_by(y, weights, len(model.classes))
    if not sizes.all():
        return weights
    needed = prevalence_shift(prevalence, sizes, positive, model.classes)
    if np.ptp(np.log(needed)) <= np.ptp(np.log(needed / model.policy.shift)):
        return weights
    share = sizes[positive] / sizes.sum()
    message = (
        f"{percent(share)} of these rows are {model.classes[positive]!r}, about as in training. "
        f"They are weighted to the model's prevalence, {percent(share * needed[positive])}."
    )
    warnings.append(Notice("weighted_to_prevalence", message))
    return weights * needed[y]
