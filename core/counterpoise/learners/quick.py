"""The quick model that settles doubts about a table's structure."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from counterpoise import learners
from counterpoise.types import Floats
from counterpoise.validation.groups_and_times import GroupsAndTimes


def quick_model(
    X: Floats,
    y: NDArray[Any],
    weights: Floats,
    groups_and_times: GroupsAndTimes,
    categorical: Sequence[int],
    X_test: Floats,
) -> Floats:
    """A small booster's chance that a boolean `y` is true, or its value, for the rows `X_test`."""
    is_class = y.dtype == bool
    kind = learners.GradientBoostingClassifier if is_class else learners.GradientBoostingRegressor
    booster = kind(
        n_estimators=30,
        learning_rate=0.2,
        num_leaves=12,
        min_samples_leaf=10,
        l2=5.0,
        max_features=1.0,
        patience=None,
        categories="rates",
        categorical=categorical,
        random_state=0,
    )
    return (
        booster.fit(X, y, weights, groups_and_times=groups_and_times)
        .export()
        .predict(X_test)[:, -1]
    )
