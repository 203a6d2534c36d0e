from .drift import DriftHistogram, check_drift, with_reference
from .outcomes import Outcomes
from .performance import measure_performance
from .refitting import refit_calibration, refit_threshold
from .results import Drift, Performance

__all__ = [
    "Drift",
    "DriftHistogram",
    "Outcomes",
    "Performance",
    "check_drift",
    "measure_performance",
    "refit_calibration",
    "refit_threshold",
    "with_reference",
]
