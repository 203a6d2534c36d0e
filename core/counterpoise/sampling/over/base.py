"""What oversamplers share: how many rows each class gets."""

from collections.abc import Iterator

import numpy as np

from counterpoise.errors import LimitError
from counterpoise.notices import Notice
from counterpoise.sampling.base import BaseSampler, parameters
from counterpoise.sampling.params import Ratio
from counterpoise.sampling.ratios import grown_sizes, past_ratio
from counterpoise.sampling.rows import SamplerInput
from counterpoise.types import Indices, Label

MAX_NEW_CELLS = 500_000_000
# Provenance costs each new row as much memory as this many cells.
ROW_OVERHEAD = 5


@parameters
class Oversampler(BaseSampler):
    ratio: Ratio = 1.0

    def check_counts(self, counts: Indices, labels: list[Label], n_columns: int) -> None:
        refuse_excess(int((grown_sizes(self.ratio, counts, labels) - counts).sum()), n_columns)

    def sizes(self, rows: SamplerInput, counts: Indices) -> Indices:
        """How many rows each class is to have, when they start from `counts`."""
        wanted = grown_sizes(self.ratio, counts + rows.held_back, rows.labels)
        return wanted - rows.held_back

    def shortfalls(self, rows: SamplerInput) -> Iterator[tuple[int, int]]:
        """Each class that is to grow, and by how many rows."""
        missing = self.sizes(rows, rows.counts) - rows.counts
        for code in past_ratio(self.ratio, rows.counts + rows.held_back, rows.labels):
            rows.warnings.append(
                Notice(
                    "class_above_ratio",
                    f"{rows.describe(code)} is above the ratio given for it, and oversampling "
                    "removes no rows.",
                    label=rows.labels[code],
                )
            )
        for code in np.flatnonzero(missing).tolist():
            if self.reads_cells and rows.counts[code] == 1:
                rows.warnings.append(
                    Notice(
                        "lone_row_copied",
                        f"{rows.describe(code)} has no second row, so it was copied.",
                        label=rows.labels[code],
                    )
                )
            yield code, int(missing[code])


def refuse_excess(n_new: int, n_columns: int) -> None:
    """Stop a request before it exhausts memory."""
    if n_new * (n_columns + ROW_OVERHEAD) > MAX_NEW_CELLS:
        raise LimitError(
            f"This would add {n_new:,} rows of {n_columns:,} columns, past the limit of "
            f"{MAX_NEW_CELLS:,} new cells. Lower the ratio, or give it for fewer classes."
        )
