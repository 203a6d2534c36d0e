from .calibration import Calibration, HeldOut
from .ensembles import Average, Blend
from .examples import Examples
from .explanation import Explanation
from .linear import Linear
from .model import Model
from .nearest import Nearest
from .outputs import link
from .predictor import Predictor
from .preparation import Preparation, Prepared
from .radial import Radial
from .readable import Condition, FeatureRule, ReadableRule
from .trees import Trees, from_lightgbm, from_sklearn

__all__ = [
    "Average",
    "Blend",
    "Calibration",
    "Condition",
    "Examples",
    "Explanation",
    "FeatureRule",
    "HeldOut",
    "Linear",
    "Model",
    "Nearest",
    "Predictor",
    "Preparation",
    "Prepared",
    "Radial",
    "ReadableRule",
    "Trees",
    "from_lightgbm",
    "from_sklearn",
    "link",
]
