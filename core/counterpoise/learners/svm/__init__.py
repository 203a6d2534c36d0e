"""Support vector machines: exact on few rows, and in the primal on many."""

from counterpoise.learners.svm.estimators import SVMClassifier, SVMRegressor

__all__ = ["SVMClassifier", "SVMRegressor"]
