"""Scored rows with what really happened. Each counts once, and none is a training row."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, get_args

import numpy as np
import polars as pl

from counterpoise.errors import InputError
from counterpoise.evaluation.columns import (
    ids_of,
    role_column,
    truths_of,
    unweighted,
    weights_of,
)
from counterpoise.evaluation.overlap import MOST_DUPLICATES, TrainingRows, overlap_of, row_hashes
from counterpoise.evaluation.scored import classes_of, policy_of
from counterpoise.monitoring.repeats import counted_once, duplicate_probabilities
from counterpoise.monitoring.results import Unlabelled
from counterpoise.notices import Notice
from counterpoise.scoring import Answers, HeldOutPredictions, Model, Policy
from counterpoise.scoring.amounts import Amounts
from counterpoise.scoring.prices import read_amounts
from counterpoise.tables import Column, as_frame, match_names
from counterpoise.types import Codes, Floats, Mask

# What is kept of a row beside its scores, all as floats and NaN where absent. `content` is a hash
# of its values, `chance` how likely another row is to equal it, and `group` a hash of its subject.
# The amounts are those that a decision's costs come from, and `priced_by` a hash of their names.
FACTS = (
    *("id", "truth", "decided", "is_complete"),
    *("unlabelled", "weight", "threshold", "level", "content", "chance", "group"),
    *("priced_by", "amount_1", "amount_2"),
)
# Stored posts begin with this. Those of release 0.1 do not, and hold only the first four facts.
HEADER, N_FIRST_FACTS = b"labels 2", 4
UNLABELLED: tuple[Unlabelled, ...] = get_args(Unlabelled)
_AMOUNTS = FACTS[-2:]
N_FOLDS = 5
# A post with more training rows than this is the training file.
MOST_TRAINING_ROWS = 0.9


@dataclass(frozen=True)
class Outcomes:
    """Rows that a model answered, with their true labels where those are known.

    None of the rows' own values is held but the amounts that costs come from.

    Attributes
    ----------
    facts : DataFrame
        One row for each scored row, with the columns `FACTS`.
    scores : ndarray of shape (rows, scores)
        The result of `score_matrix`.
    warnings : tuple of str
        What was left out.

    Examples
    --------
    >>> import counterpoise
    >>> rows = [{"heat": n / 4, "fault": n > 330 + n % 7 * 10} for n in range(400)]
    >>> model = counterpoise.train(rows, "fault", pipeline={"learner": {"name": "linear"}}).model
    >>> from counterpoise.monitoring import Outcomes
    >>> later = [row | {"heat": row["heat"] + 0.1} for row in rows]
    >>> len(Outcomes.of(model, later))
    400
    """

    model: Model
    facts: pl.DataFrame
    scores: Floats
    warnings: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        model: Model,
        rows: Any,
        *,
        id_column: str | None = None,
        policy: Policy | None = None,
        is_complete: bool = False,
        unlabelled: Unlabelled = "unknown",
    ) -> Self:
        """Score `rows` again. The model's target column holds the truth, where that is known.

        Parameters
        ----------
        model : Model
        rows : frame, dict of columns or list of dicts
        id_column : str, optional
            Rows with one value in it count once, when posts are joined by `from_bytes`.
        policy : Policy, optional
            The decision that the rows were answered under, if not the model's own.
        is_complete : bool
            Vouches that no row was left out because of its score or its label.
        unlabelled : {"unknown", "ordinary", "random"}
            What a row without a label is: not known, of the ordinary class, or one that a
            random choice among the rows with its decision passed over.
        """
        rows = rows if isinstance(rows, list) else as_frame(rows)
        policy, frame = policy or policy_of(model), as_frame(rows)
        if (weights := weights_of(model, frame)) is not None and np.isnan(weights).any():
            raise InputError(
                f"Row {np.isnan(weights).argmax() + 1} has a missing or negative weight in "
                f"{role_column(model, 'weight')!r}. Give every row a weight of 0 or more."
            )
        scores = model.score_matrix(model.encode(rows).X)
        level = policy.outlook.level if policy.outlook else None
        outcomes = cls.of_answers(
            model,
            scores,
            Answers.of(model, scores, policy, read_amounts(policy, rows).amounts).codes,
            rows=frame,
            thresholds=policy.threshold,
            levels=level,
            unlabelled=unlabelled,
        )
        content, chance, is_new, warnings = _contents(model, frame, outcomes.is_labelled)
        facts = outcomes.facts.with_columns(
            id=np.nan if id_column is None else ids_of(frame, id_column),
            is_complete=float(is_complete),
            content=content,
            chance=chance,
            # Where new rows are not alike by chance, equal ones are copies and err together.
            group=pl.col("group").fill_nan(pl.lit(content) if _is_varied(model) else np.nan),
        )
        return cls(model, facts.filter(is_new), scores[is_new], (*warnings, *outcomes.warnings))

    @classmethod
    def of_answers(
        cls,
        model: Model,
        scores: Floats,
        decided: Codes,
        *,
        rows: pl.DataFrame,
        thresholds: Floats | float | None = None,
        levels: Floats | float | None = None,
        unlabelled: Unlabelled = "unknown",
    ) -> Self:
        """From a full record of what was answered, in which each event stands once.

        Parameters
        ----------
        scores : ndarray of shape (rows, scores)
            What `score_matrix` gave.
        decided : ndarray of shape (rows,)
            The class codes that the rows were given; for regression, 1 is an alert.
        rows : DataFrame
            With the target column, and those of the weights and groups if training had any.
            A row without a weight counts once.
        thresholds, levels : float or ndarray of shape (rows,), optional
            What the rows were decided at.
        """
        weights, truths, warnings = weights_of(model, rows), truths_of(model, rows), []
        if (name := role_column(model, "weight")) and (weights is None or np.isnan(weights).any()):
            warnings.append(unweighted(name))
        if unlabelled == "ordinary" and not model.classes and not np.isnan(truths).any():
            unlabelled = "unknown"
        group = role_column(model, "group")
        given: dict[str, Any] = {
            "truth": truths,
            "decided": decided,
            "is_complete": 1,
            "unlabelled": _code_of(model, unlabelled),
            "weight": weights,
            "threshold": thresholds,
            "level": levels,
            "group": ids_of(rows, group) if group and match_names([group], rows.columns) else None,
        }
        priced = policy_of(model).columns
        if priced and len(match_names([c.name for c in priced], rows.columns)) == len(priced):
            amounts = read_amounts(model.policy, rows, lenient=True).amounts
            assert amounts is not None
            given |= dict(zip(_AMOUNTS, amounts.values, strict=False), priced_by=_key(priced))
        facts = {name: np.full(len(scores), given.get(name), dtype=float) for name in FACTS}
        return cls(model, pl.DataFrame(facts), scores, tuple(warnings))

    def to_bytes(self) -> bytes:
        """One post, to be stored and later joined with others by `from_bytes`."""
        return HEADER + np.hstack([self.facts.to_numpy(), self.scores]).astype("<f8").tobytes()

    @classmethod
    def from_bytes(cls, model: Model, parts: Sequence[bytes]) -> Self:
        """Join posts, oldest first. A row that comes again counts once, by its latest label."""
        n_scores = model.n_scores
        posts = [_cells(part, n_scores) for part in parts]
        cells = np.concatenate([np.zeros((0, len(FACTS) + n_scores)), *posts])
        facts = pl.DataFrame(dict(zip(FACTS, cells.T, strict=False)))
        kept, n_alike = counted_once(facts, [len(post) for post in posts])
        warnings = []
        if n_alike:
            text = (
                f"{n_alike:,} rows repeat those of an earlier post, and count once. If they are "
                "other events with the same values, post them with an `id` column."
            )
            warnings.append(Notice("rows_repeated", text, n_rows=n_alike))
        if (name := role_column(model, "weight")) and kept["weight"].is_nan().any():
            warnings.append(unweighted(name))
        scores = cells[kept["row"].to_numpy(), len(FACTS) :]
        return cls(model, kept.select(FACTS), scores, tuple(warnings))

    def taking(self, unlabelled: Unlabelled) -> Self:
        # The same rows, with another word on all those that have no label.
        code = float(_code_of(self.model, unlabelled))
        return replace(self, facts=self.facts.with_columns(unlabelled=code))

    def __len__(self) -> int:
        return self.facts.height

    def column(self, name: str) -> Floats:
        return self.facts[name].to_numpy()

    def is_posted_as(self, unlabelled: Unlabelled) -> Mask:
        return self.column("unlabelled") == UNLABELLED.index(unlabelled)

    @cached_property
    def truths(self) -> Floats:
        # The class codes or values, and NaN for a row that has none and is not said ordinary.
        truths = self.column("truth")
        is_assumed = np.isnan(truths) & self.is_posted_as("ordinary")
        return np.where(is_assumed, _ordinary(self.model), truths) if is_assumed.any() else truths

    @cached_property
    def is_labelled(self) -> Mask:
        return ~np.isnan(self.truths)

    @cached_property
    def weights(self) -> Floats:
        return np.nan_to_num(self.column("weight"), nan=1.0)

    @cached_property
    def amounts(self) -> Amounts | None:
        # What the costs of today's decision come from, if that was kept for every row.
        priced = policy_of(self.model).columns
        if not priced or (self.column("priced_by") != _key(priced)).any():
            return None
        values = np.array([self.column(name) for name in _AMOUNTS[: len(priced)]])
        return Amounts([column.model_dump() for column in priced], values)

    @cached_property
    def present_decisions(self) -> Codes:
        # What today's decision makes of the rows. Rows that it cannot price stay as decided.
        policy = policy_of(self.model)
        if policy.columns and self.amounts is None:
            return self.column("decided").astype(np.intp)
        return Answers.of(self.model, self.scores, policy, self.amounts).codes

    @cached_property
    def is_of_another_level(self) -> Mask:
        outlook, levels = policy_of(self.model).outlook, self.column("level")
        return ~np.isnan(levels) & (levels != (outlook.level if outlook else np.nan))

    @cached_property
    def decided(self) -> Codes:
        # The decisions as made. An alert about another level says nothing of today's.
        decided = self.column("decided").astype(np.intp)
        if self.is_of_another_level.any():
            return np.where(self.is_of_another_level, self.present_decisions, decided)
        return decided

    def held_out(self, is_used: Mask, weights: Floats) -> HeldOutPredictions:
        # Some labelled rows, in the form that metrics and rules take.
        y = self.truths[is_used].astype(np.intp if self.model.classes else float)
        scores = self.scores[is_used] if self.scores.shape[1] > 1 else self.scores[is_used, 0]
        groups = np.unique(self.column("group")[is_used], return_inverse=True, equal_nan=False)[1]
        n_groups = int(groups.max(initial=-1)) + 1
        folds = np.random.default_rng(0).permutation(n_groups)[groups] % N_FOLDS
        rows = HeldOutPredictions(
            y, scores, weights[is_used], folds, groups if n_groups < len(y) else None
        )
        return replace(rows, amounts=self.amounts.take(is_used)) if self.amounts else rows


def _key(columns: list[Column]) -> float:
    return float(zlib.crc32(repr([column.name for column in columns]).encode()))


def _contents(
    model: Model, frame: pl.DataFrame, is_labelled: Mask
) -> tuple[Floats, Floats, Mask, list[str]]:
    """Each row's hash, its chance of a twin, and whether it is new to the model."""
    known = TrainingRows.of(model)
    columns = known.columns if known else [c.name for c in model.columns if c.name != model.target]
    hashes, is_new = row_hashes(model, frame, columns), np.ones(frame.height, dtype=bool)
    warnings = list[str]()
    if known and (overlap := overlap_of(known, hashes)).n_rows:
        is_new = ~overlap.is_training
        is_the_file = (
            is_labelled.any() and overlap.is_training[is_labelled].mean() > MOST_TRAINING_ROWS
        )
        if is_the_file or not overlap.is_separable or not is_new.any():
            raise InputError(f"{overlap.notice} Post only rows that came after its training.")
        text = f"Left out: {overlap.n_rows:,} rows that the model was trained on."
        warnings.append(Notice("training_rows_left_out", text, n_rows=overlap.n_rows))
    chances = duplicate_probabilities(hashes, known.hashes if known else hashes[:0])
    return (hashes >> np.uint64(11)).astype(float), chances, is_new, warnings


def _is_varied(model: Model) -> bool:
    known = TrainingRows.of(model)
    return (
        known is not None and (known.hashes[1:] == known.hashes[:-1]).mean() < MOST_DUPLICATES / 10
    )


def _cells(part: bytes, n_scores: int) -> Floats:
    if part.startswith(HEADER):
        return np.frombuffer(part, "<f8", offset=len(HEADER)).reshape(-1, len(FACTS) + n_scores)
    cells = np.frombuffer(part, "<f8").reshape(-1, N_FIRST_FACTS + n_scores)
    return np.insert(cells, [N_FIRST_FACTS] * (len(FACTS) - N_FIRST_FACTS), np.nan, axis=1)


def _code_of(model: Model, unlabelled: Unlabelled) -> int:
    if unlabelled not in UNLABELLED:
        raise InputError(f"`unlabelled` is one of {', '.join(UNLABELLED)}, not {unlabelled!r}.")
    if unlabelled == "ordinary" and not model.classes:
        raise InputError(
            f"`unlabelled` cannot be ordinary for the number {model.target!r}, as that gives no "
            "value. Fill in the value that such rows have, such as 0."
        )
    return UNLABELLED.index(unlabelled)


def _ordinary(model: Model) -> int:
    """The commonest class beside the positive one."""
    sizes, rows = np.ones(len(classes_of(model))), model.held_out
    if rows is not None:
        sizes += np.bincount(rows.y, rows.weights, len(sizes))
    sizes[policy_of(model).positive] = 0
    return int(sizes.argmax())
