from .answers import Answers
from .calibration import Calibration, HeldOut
from .ensembles import Average, Blend
from .examples import Examples
from .explanation import Explanation
from .levels import Levels
from .linear import Linear
from .model import Model
from .nearest import Nearest
from .network import Network
from .outputs import link
from .policy import Policy
from .population import Digest, Population
from .predictor import Predictor
from .preparation import Preparation, Prepared
from .radial import Radial
from .readable import Condition, FeatureRule, ReadableRule
from .trees import Trees, from_lightgbm, from_sklearn
from .wrapping import wrap_lightgbm

__all__ = [
    "Answers",
    "Average",
    "Blend",
    "Calibration",
    "Condition",
    "Digest",
    "Examples",
    "Explanation",
    "FeatureRule",
    "HeldOut",
    "Levels",
    "Linear",
    "Model",
    "Nearest",
    "Network",
    "Policy",
    "Population",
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
