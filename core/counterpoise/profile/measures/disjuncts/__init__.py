"""Small disjuncts: the little pockets of a rare class, and the odd rows that only look like one."""

from counterpoise.profile.measures.disjuncts.summary import (
    error_concentration,
    find_disjuncts,
    rows_to_watch,
)

__all__ = ["error_concentration", "find_disjuncts", "rows_to_watch"]
