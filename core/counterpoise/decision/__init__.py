"""Calibration, thresholds, metrics and relevance. Nothing here loads SciPy or scikit-learn."""

from counterpoise.decision.calibrating import fit_calibration
from counterpoise.decision.curves import Curve, curve
from counterpoise.decision.estimates import Estimate
from counterpoise.decision.evaluation import evaluate
from counterpoise.decision.metrics import CLASS_METRICS, LOWER_IS_BETTER, ClassMetric, score
from counterpoise.decision.models import curve_for, metrics_for, policy_for, rule_of
from counterpoise.decision.policies import resolve
from counterpoise.decision.regression.adjusting import fit_adjustment
from counterpoise.decision.regression.evaluation import evaluate_values
from counterpoise.decision.regression.levels import resolve_level
from counterpoise.decision.regression.metrics import VALUE_METRICS, ValueMetric, score_values, sera
from counterpoise.decision.regression.relevance import Relevance, RelevanceSpec, fit_relevance
from counterpoise.decision.regression.utility import utility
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
    "VALUE_METRICS",
    "AlertRate",
    "ClassMetric",
    "Cost",
    "Curve",
    "Estimate",
    "FBeta",
    "GMean",
    "MinPrecision",
    "MinRecall",
    "Relevance",
    "RelevanceSpec",
    "Rule",
    "Threshold",
    "ValueMetric",
    "curve",
    "curve_for",
    "evaluate",
    "evaluate_values",
    "fit_adjustment",
    "fit_calibration",
    "fit_relevance",
    "metrics_for",
    "parse_rule",
    "policy_for",
    "resolve",
    "resolve_level",
    "rule_of",
    "score",
    "score_values",
    "sera",
    "utility",
]
