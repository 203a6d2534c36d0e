"""Which columns only name their rows. Uploads and resamplers of frames share these rules."""

import re

# Among fewer rows, any word may well be unique.
LEAST_ID_ROWS = 20
_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid|key|idx|pk)$|^id[\W_]"
    r"|^(?:index|level_0|row|row.?(?:names?|num|number)|#)$"
    r"|^(?:row|user|customer|client|order|patient|account|transaction|record|case|invoice|member"
    r"|employee|policy|serial|phone|ticket)[\W_]?(?:id|no\.?|number)$)|[a-z](?:Id|ID)$"
)
# What pandas and Dask call an index that has no name, once it is saved or read back.
_INDEX_NAME = re.compile(r"__index_level_[0-9]+__|__null_dask_index__|Unnamed: 0(?:\.[0-9]+)*")


def is_id_name(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def is_index_name(name: str) -> bool:
    return bool(_INDEX_NAME.fullmatch(name))


def is_identifier(name: str, n_distinct: float, n_cells: int, *, is_number: bool) -> bool:
    """For a column of words or whole numbers. Being distinct never makes a number an id."""
    is_unique = n_distinct >= 0.95 * n_cells > 1
    return is_unique and (is_id_name(name) or (not is_number and n_cells >= LEAST_ID_ROWS))
