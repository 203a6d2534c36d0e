from .calibration import Calibration, HeldOut
from .ensembles import Average, Blend
from .examples import Examples
from .explanation import Explanation
from .linear import Linear
from .model import Model
from .nearest import Nearest
from .outputs import link
from .policy import Policy
from .predictor import Predictor
from .preparation import Preparation, Prepared
from .radial import Radial
from .readable import Condition, FeatureRule, ReadableRule
from .trees import Trees, from_lightgbm, from_sklearn
from .wrapping import wrap_lightgbm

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
    "Policy",
    "Predictor",
    "Preparation",
    "Prepared",
    "Radial",
    "ReadableRule",
    "Trees",
    "from_lightgbm",
    "from_sklearn",
    "link",
    "wrap_lightgbm",
]
