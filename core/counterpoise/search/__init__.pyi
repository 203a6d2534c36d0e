from .characterization import characterize
from .pipeline import fit_pipeline
from .request import check
from .results import Characterization, Entry, Recommendation, Report
from .specs import TrainSpec
from .training import Trained, train

__all__ = [
    "Characterization",
    "Entry",
    "Recommendation",
    "Report",
    "TrainSpec",
    "Trained",
    "characterize",
    "check",
    "fit_pipeline",
    "train",
]
