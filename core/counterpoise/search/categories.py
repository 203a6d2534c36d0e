"""How a search changes for a table with identifiers, or other categories of many values."""

import math
from collections.abc import Sequence

import numpy as np

from counterpoise.learners.preparing import MANY_VALUES, MAX_RATE_CLASSES
from counterpoise.method import MethodSpec, PipelineSpec
from counterpoise.scoring.blocks import dense_columns
from counterpoise.search.pipeline import declared_seconds, traits_of, with_params
from counterpoise.search.problem import LearningProblem
from counterpoise.search.request import rounded_budget
from counterpoise.search.specs import TrainSpec
from counterpoise.tables import Table
from counterpoise.types import Matrix, Task
from counterpoise.validation import Structure
from counterpoise.validation.groups_and_times import GroupsAndTimes

# Of the budget, what the folds of the first pipeline should take.
FOLDS_SHARE = 0.2
LEAST_TESTED_RARE_ROWS = 300

# Larger trees than suit the learner alone, since a blend has smoother members beside it.
COMBINED, SINGLY = (
    PipelineSpec(learner=MethodSpec(name="category_boosting", params={"num_leaves": 24} | params))
    for params in ({}, {"max_columns": 1, "max_features": 0.5})
)
EMBEDDED = PipelineSpec(learner=MethodSpec(name="embedding_network"))


def with_categories(
    suggested: list[PipelineSpec],
    X: Matrix,
    categorical: Sequence[int],
    task: Task,
    adds_learners: bool = True,
) -> list[PipelineSpec]:
    """The pipelines, joined by the learners of categories if a category has many values."""
    sizes = (len(np.unique(dense_columns(X, np.array([at])))) for at in categorical)
    if max(sizes, default=0) <= MANY_VALUES:
        return suggested
    adapted = [
        with_params(each, **dict(traits_of(each, task).for_identifiers) | each.learner.params)
        for each in suggested
    ]
    if not adds_learners:
        return adapted
    # It is quick, so that even a short search can say what resampling gains.
    resampled = adapted[1].model_copy(update={"resampler": MethodSpec(name="random_under")})
    return [COMBINED, EMBEDDED, *adapted[:3], SINGLY, resampled, *adapted[3:]]


def affordable_folds(
    table: Table, structure: Structure, problem: LearningProblem, spec: TrainSpec
) -> int | None:
    """How many folds to test, if fewer than all.

    What is known of an identifier grows with every row, so a few folds on all rows make a better
    model than all folds on a sample.
    """
    features = [column for column in table.columns if column.name not in structure.not_features]
    named = (
        c.name
        for c in features
        if c.holds == "category" or c.name in structure.overrides.categories
    )
    if spec.pipeline or not suits_category_learners(
        structure.groups_and_times, len(problem.classes)
    ):
        return None
    if all(table.frame[name].n_unique() <= MANY_VALUES for name in named):
        return None
    n_scores = len(problem.classes) if len(problem.classes) > 2 else 1
    seconds = declared_seconds(COMBINED, problem.task, len(problem.y), len(features), n_scores)
    n_rare = len(problem.y) - np.bincount(problem.strata).max()
    needed = math.ceil(spec.n_folds * LEAST_TESTED_RARE_ROWS / max(n_rare, 1))
    return max(round(FOLDS_SHARE * rounded_budget(spec) / seconds), needed)


def suits_category_learners(groups_and_times: GroupsAndTimes, n_classes: int) -> bool:
    """On a log they remember what soon fades, and very many classes make boosting crawl."""
    return groups_and_times.times is None and n_classes <= MAX_RATE_CLASSES
