from .differences import paired_differences
from .evaluating import check_evaluation, evaluate_models
from .metrics import served_metrics
from .results import Difference, Evaluation, ModelEvaluation, Segment, WeakSpot
from .scored import ScoredRows
from .specs import EvaluationSpec

__all__ = [
    "Difference",
    "Evaluation",
    "EvaluationSpec",
    "ModelEvaluation",
    "ScoredRows",
    "Segment",
    "WeakSpot",
    "check_evaluation",
    "evaluate_models",
    "paired_differences",
    "served_metrics",
]
