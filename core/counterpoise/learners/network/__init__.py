"""Small neural networks."""

from counterpoise.learners.network.estimators import NetworkClassifier, NetworkRegressor

__all__ = ["NetworkClassifier", "NetworkRegressor"]
