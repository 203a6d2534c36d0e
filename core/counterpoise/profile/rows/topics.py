"""Free text as a few dense columns, since word counts are too many and too sparse to compare."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from counterpoise.profile.rows.sample import at_most
from counterpoise.types import Floats, Indices

if TYPE_CHECKING:
    from scipy.sparse import csr_array

N_TOPICS = 16
MAX_FIT_ROWS = 5_000


@dataclass(frozen=True)
class Topics:
    """Keeps the plain features and replaces the words with their leading singular directions."""

    n_plain: int
    words: Indices
    directions: Floats

    @classmethod
    def fit(cls, X: "csr_array", n_plain: int) -> "Topics":
        from sklearn.utils.extmath import randomized_svd

        seen = X[at_most(np.arange(X.shape[0]), MAX_FIT_ROWS, np.random.default_rng(0))]
        words, uses = np.unique(seen.indices[seen.indices >= n_plain], return_counts=True)
        words = words[uses >= 2]
        if len(words) == 0:
            return cls(n_plain, words, np.empty((0, 0)))
        n_topics = min(N_TOPICS, len(words), seen.shape[0])
        _, strengths, directions = randomized_svd(
            seen[:, words], n_topics, n_iter=2, random_state=0
        )
        return cls(n_plain, words, directions[strengths > 1e-8 * strengths[0]].T)

    def transform(self, X: "csr_array") -> Floats:
        return np.hstack([X[:, : self.n_plain].toarray(), X[:, self.words] @ self.directions])
