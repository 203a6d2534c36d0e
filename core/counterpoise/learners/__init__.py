"""Learners in the style of scikit-learn, each of which exports itself as plain data."""

from counterpoise.learners.boosting import GradientBoostingClassifier, GradientBoostingRegressor
from counterpoise.learners.evolved import UCSClassifier, XCSClassifier
from counterpoise.learners.forests import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from counterpoise.learners.knn import KNNClassifier, KNNRegressor
from counterpoise.learners.linear import LinearClassifier, LinearRegressor
from counterpoise.learners.network import NetworkClassifier, NetworkRegressor
from counterpoise.learners.svm import SVMClassifier, SVMRegressor
from counterpoise.learners.tree import DecisionTreeClassifier, DecisionTreeRegressor
from counterpoise.learners.under_bagging import UnderBaggingClassifier

__all__ = [
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "KNNClassifier",
    "KNNRegressor",
    "LinearClassifier",
    "LinearRegressor",
    "NetworkClassifier",
    "NetworkRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "SVMClassifier",
    "SVMRegressor",
    "UCSClassifier",
    "UnderBaggingClassifier",
    "XCSClassifier",
]
