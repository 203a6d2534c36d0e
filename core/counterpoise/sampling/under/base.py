"""What undersamplers share: how many rows each class keeps."""

from collections.abc import Iterator

import numpy as np

from counterpoise.sampling.base import BaseSampler, parameters
from counterpoise.sampling.params import Ratio
from counterpoise.sampling.ratios import shrunk_sizes
from counterpoise.sampling.rows import SamplerInput
from counterpoise.types import Indices, Label


@parameters
class Undersampler(BaseSampler):
    ratio: Ratio = 1.0

    def check_counts(self, counts: Indices, labels: list[Label], n_columns: int) -> None:
        shrunk_sizes(self.ratio, counts, labels)

    def surpluses(self, rows: SamplerInput) -> Iterator[tuple[int, int]]:
        """Each class that is to shrink, and to how many rows."""
        sizes = shrunk_sizes(self.ratio, rows.counts, rows.labels)
        for code in np.flatnonzero(sizes < rows.counts):
            yield int(code), int(sizes[code])
