"""Calibration, thresholds, metrics and relevance. Nothing here loads SciPy or scikit-learn."""

from counterpoise.decision.calibrating import fit_calibration
from counterpoise.decision.curves import Curve, curve
from counterpoise.decision.estimates import Estimate
from counterpoise.decision.evaluation import evaluate
from counterpoise.decision.metrics import CLASS_METRICS, LOWER_IS_BETTER, ClassMetric, score
from counterpoise.decision.policies import resolve
from counterpoise.decision.rules import (
    DEFAULT_RULE,
    AlertRate,
    Cost,
    FBeta,
    GMean,
    MinPrecision,
    MinRecall,
    Rule,
    Threshold,
    parse_rule,
)

__all__ = [
    "CLASS_METRICS",
    "DEFAULT_RULE",
    "LOWER_IS_BETTER",
    "AlertRate",
    "ClassMetric",
    "Cost",
    "Curve",
    "Estimate",
    "FBeta",
    "GMean",
    "MinPrecision",
    "MinRecall",
    "Rule",
    "Threshold",
    "curve",
    "evaluate",
    "fit_calibration",
    "parse_rule",
    "resolve",
    "score",
]
