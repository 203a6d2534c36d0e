"""Learners in the style of scikit-learn, each of which exports itself as plain data."""

from counterpoise.learners.boosting import GradientBoostingClassifier, GradientBoostingRegressor
from counterpoise.learners.forests import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from counterpoise.learners.linear import LinearClassifier, LinearRegressor
from counterpoise.learners.tree import DecisionTreeClassifier, DecisionTreeRegressor

__all__ = [
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "LinearClassifier",
    "LinearRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
]
