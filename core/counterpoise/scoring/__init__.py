"""The stored model format and its compiled scorer."""

from counterpoise.scoring.calibration import Calibration, HeldOut
from counterpoise.scoring.ensembles import Average, Blend
from counterpoise.scoring.linear import Linear
from counterpoise.scoring.outputs import link
from counterpoise.scoring.predictor import Predictor
from counterpoise.scoring.preparation import Preparation, Prepared
from counterpoise.scoring.readable import Condition, FeatureRule, ReadableRule
from counterpoise.scoring.trees import Trees, from_lightgbm, from_sklearn

__all__ = [
    "Average",
    "Blend",
    "Calibration",
    "Condition",
    "FeatureRule",
    "HeldOut",
    "Linear",
    "Predictor",
    "Preparation",
    "Prepared",
    "ReadableRule",
    "Trees",
    "from_lightgbm",
    "from_sklearn",
    "link",
]
