from .errors import CounterpoiseError
from .scoring import Model
from .shortcuts import characterize, load_model, train
from .tables import read_table

__all__ = ["CounterpoiseError", "Model", "characterize", "load_model", "read_table", "train"]
