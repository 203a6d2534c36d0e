from .calibrating import fit_calibration
from .curves import Curve, curve
from .estimates import ClassFigures, Estimate
from .evaluation import evaluate
from .metrics import CLASS_METRICS, LOWER_IS_BETTER, ClassMetric, score
from .models import classes_for, curve_for, default_policy_for, metrics_for, policy_for, rule_of
from .policies import resolve
from .regression.adjusting import fit_adjustment
from .regression.evaluation import evaluate_values
from .regression.levels import resolve_level
from .regression.metrics import VALUE_METRICS, ValueMetric, score_values, sera, utility
from .regression.relevance import Relevance, RelevanceSpec, fit_relevance
from .rules import (
    DEFAULT_RULE,
    AlertRate,
    ColumnCost,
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
    "ClassFigures",
    "ClassMetric",
    "ColumnCost",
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
    "classes_for",
    "curve",
    "curve_for",
    "default_policy_for",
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
