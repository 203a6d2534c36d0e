from .errors import CounterpoiseError
from .estimators import CounterpoiseClassifier, CounterpoiseRegressor
from .evaluation import evaluate_models
from .labelling import rows_to_label, with_labels
from .scoring import Model
from .shortcuts import characterize, load_model, train
from .tables import Query, read_table

__all__ = [
    "CounterpoiseClassifier",
    "CounterpoiseError",
    "CounterpoiseRegressor",
    "Model",
    "Query",
    "characterize",
    "evaluate_models",
    "load_model",
    "read_table",
    "rows_to_label",
    "train",
    "with_labels",
]
