from .drift import DriftCounts, check_drift
from .outcomes import Outcomes
from .performance import measure_performance
from .reference import with_training_summary
from .refitting import live_figures, refit_calibration, refit_threshold
from .results import Drift, Performance

__all__ = [
    "Drift",
    "DriftCounts",
    "Outcomes",
    "Performance",
    "check_drift",
    "live_figures",
    "measure_performance",
    "refit_calibration",
    "refit_threshold",
    "with_training_summary",
]
