from .boosting import GradientBoostingClassifier, GradientBoostingRegressor
from .categories.boosting import CategoryBoostingClassifier, CategoryBoostingRegressor
from .evolved import UCSClassifier, XCSClassifier
from .forests import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from .knn import KNNClassifier, KNNRegressor
from .linear import LinearClassifier, LinearRegressor
from .network import NetworkClassifier, NetworkRegressor
from .network.embedding import EmbeddingNetworkClassifier, EmbeddingNetworkRegressor
from .svm import SVMClassifier, SVMRegressor
from .tree import DecisionTreeClassifier, DecisionTreeRegressor
from .under_bagging import UnderBaggingClassifier

__all__ = [
    "CategoryBoostingClassifier",
    "CategoryBoostingRegressor",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "EmbeddingNetworkClassifier",
    "EmbeddingNetworkRegressor",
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
