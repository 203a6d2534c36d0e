from .batch import Batch
from .results import BadRow, BatchReport

__all__ = ["BadRow", "Batch", "BatchReport"]
