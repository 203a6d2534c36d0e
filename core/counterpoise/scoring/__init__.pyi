from .answers import Answers
from .calibration import Calibration
from .capacity import Selection, Top
from .explaining.background import Background
from .explaining.explainer import draw_background
from .explaining.explanation import Explanation, Reason
from .explaining.readable import FeatureCondition, FeatureRule, ReadableRule
from .held_out import HeldOutPredictions
from .model import Model
from .outputs import link
from .past import StoredEvents
from .policy import Policy
from .predictor import Predictor
from .predictors.combinations import Combinations, LookedUp
from .predictors.ensembles import Average, Blend
from .predictors.examples import Examples
from .predictors.given import GivenScores
from .predictors.levels import Discretization
from .predictors.linear import Linear
from .predictors.nearest import Nearest
from .predictors.network import Network
from .predictors.population import CompactRules, Population
from .predictors.preparation import Preparation, Prepared
from .predictors.radial import Radial
from .predictors.text import TextFeatures, WithText
from .predictors.trees import Trees, from_lightgbm, from_sklearn
from .wrapping import wrap_lightgbm

__all__ = [
    "Answers",
    "Average",
    "Background",
    "Blend",
    "Calibration",
    "Combinations",
    "CompactRules",
    "Discretization",
    "Examples",
    "Explanation",
    "FeatureCondition",
    "FeatureRule",
    "GivenScores",
    "HeldOutPredictions",
    "Linear",
    "LookedUp",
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
    "Reason",
    "Selection",
    "StoredEvents",
    "TextFeatures",
    "Top",
    "Trees",
    "WithText",
    "draw_background",
    "from_lightgbm",
    "from_sklearn",
    "link",
    "wrap_lightgbm",
]
