from .choosing import choose_rows, rows_to_label
from .given import labelled_so_far, labels_in, with_labels
from .results import RowsToLabel
from .specs import NEW_TARGET, GivenLabel, LabellingSpec

__all__ = [
    "NEW_TARGET",
    "GivenLabel",
    "LabellingSpec",
    "RowsToLabel",
    "choose_rows",
    "labelled_so_far",
    "labels_in",
    "rows_to_label",
    "with_labels",
]
