"""Which dense features a table's text becomes, and the linear models that score it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logit
from sklearn.utils.extmath import randomized_svd

from counterpoise.learners.limits import fewer_rows
from counterpoise.learners.network.descent import Singles
from counterpoise.learners.preparing import mean_and_spread
from counterpoise.learners.text.solver import N_FITS, solve_many
from counterpoise.scoring.predictors.text import TextFeatures, tf_idf
from counterpoise.types import Floats, Indices, Mask
from counterpoise.validation.groups_and_times import GroupsAndTimes
from counterpoise.validation.subsampling import subsample

N_FOLDS = N_FITS - 1
# The cost of an error, against coefficients of size 1.
CLASS_COST, VALUE_COST = 3.0, 0.5
# A term's naive Bayes weight is shrunk by so many rows without a leaning.
PRIOR_ROWS = 5.0
MAX_SCORES = 32
N_TOPICS, TOPIC_TERMS, TOPIC_ROWS = 12, 2000, 5000
SECONDS_A_TERM, SECONDS_A_ROW, LEAST_ROWS = 8e-8, 1.5e-6, 2000
# In standard deviations. One extreme value must not become the meaning of its words.
LARGEST_VALUE = 6.0


@dataclass(frozen=True)
class TextScores:
    """What was learnt from some rows.

    Attributes
    ----------
    values : ndarray of shape (n_rows, n_scores)
        For every row of the table. A row that was learnt from is scored by a model that saw
        neither it nor a relative, and only earlier rows if there are times.
    coefficients : sparse matrix of shape (n_terms, n_scores)
        Of the models that score all other rows.
    """

    values: Singles
    coefficients: sparse.csc_array
    warnings: list[str]


@dataclass(frozen=True, eq=False)
class TextColumns:
    """Encoded rows with text, and their target.

    Their dense features are the plain ones, a category for each text column whose cells repeat,
    each text's length, a few topics, and last the scores, which alone are learnt from the target.

    Attributes
    ----------
    X : sparse matrix of shape (n_rows, n_features)
    sizes : for each text column, how many of its terms are words, and how many whole cells.
    n_classes : 0 for regression.
    """

    X: sparse.csr_array
    sizes: Sequence[tuple[int, int]]
    y: NDArray[Any]
    n_classes: int
    weights: Floats | None
    groups_and_times: GroupsAndTimes

    @property
    def categorical(self) -> list[int]:
        """The dense features that hold the codes of whole cells."""
        return list(range(self._n_plain, self._n_plain + len(self._cells)))

    def dense(self, scores: TextScores, rows: Indices | slice = slice(None)) -> Floats:
        return np.hstack([self._unsupervised_rows[rows], scores.values[rows]])

    def export(self, scores: TextScores) -> TextFeatures:
        """What gives new rows their dense features."""
        return self._features(sparse.hstack([self._unsupervised, scores.coefficients]))

    def learn(self, rows: Indices, seconds: float) -> TextScores:
        """Fit the scores on these rows, or on a sample that takes about so many seconds."""
        y, groups_and_times, rng = (
            self.y[rows],
            self.groups_and_times[rows],
            np.random.default_rng(0),
        )
        folds = np.full(len(self.y), N_FOLDS)
        folds[rows] = groups_and_times.folds(self.X[rows], y, N_FOLDS, seed=0)
        weights, warnings = np.ones(len(y)) if self.weights is None else self.weights[rows], []
        a_row = sum(SECONDS_A_ROW + SECONDS_A_TERM * X.nnz / X.shape[0] for _, X in self._inputs)
        if len(rows) > (most := max(seconds / a_row / max(len(self._classes), 1), LEAST_ROWS)):
            kept, sampling_weights = subsample(y, int(most), rng)
            # Classes that are left unweighted only shift the scores, and lose less to the sample.
            weights = weights[kept] * (1.0 if self.n_classes else sampling_weights)
            rows, y = rows[kept], y[kept]
            warnings.append(fewer_rows("The model of the text", len(rows)))
        own, fits = folds[rows, None], np.arange(N_FITS)
        may_learn = own != fits if groups_and_times.times is None else own < fits
        costs, values, coefficients = may_learn * (weights / weights.mean())[:, None], [], []
        for is_read, X in self._inputs:
            for w in self._fits(X[rows], y, costs):
                values.append(np.take_along_axis(X @ w, folds[:, None], axis=1))
                spread_out = np.zeros((len(is_read), 1), np.float32)
                spread_out[is_read] = w[:, -1:]
                coefficients.append(sparse.csc_array(spread_out))
        return TextScores(np.hstack(values), sparse.hstack(coefficients), list(warnings))

    def _fits(self, X: sparse.csr_array, y: NDArray[Any], costs: Floats) -> list[Singles]:
        """For each score, the coefficients of all folds.

        A term's coefficient is the freer the more it leans to one side by itself, which is the
        naive Bayes weighting of Wang and Manning (2012), here at half strength.
        """
        targets = [(y == code).astype(np.float64) for code in self._classes]
        if not self.n_classes:
            centre, spread = mean_and_spread(y)
            targets = [np.clip((y - centre) / spread, -LARGEST_VALUE, LARGEST_VALUE)]
        holders = sparse.csr_array((np.ones(X.nnz), X.indices, X.indptr), X.shape).T
        counts, fits = holders @ costs, []
        # Each column's terms have a length of 1, so that many columns make longer rows.
        n_filled = max(float(X.data @ X.data) / X.shape[0], 1.0)
        cost = (CLASS_COST if self.n_classes else VALUE_COST) / n_filled**0.5
        link = logit if self.n_classes else np.positive
        for target in targets:
            mean = np.average(target, weights=costs[:, -1])
            mean = np.clip(mean, 1e-6, 1 - 1e-6) if self.n_classes else mean
            sums = holders @ (costs * target[:, None])
            leanings = link((sums + PRIOR_ROWS * mean) / (counts + PRIOR_ROWS)) - link(mean)
            variances = 1 + leanings**2
            variances /= ((variances * counts).sum(axis=0) + 1) / (counts.sum(axis=0) + 1)
            fits.append(
                solve_many(X, target, cost * costs, variances, link(mean), self.n_classes > 0)
            )
        return fits

    @cached_property
    def _classes(self) -> list[int]:
        """Those that get a score against the rest: of very many, the largest."""
        if self.n_classes <= 2:
            return [1] if self.n_classes else []
        return sorted(np.argsort(-np.bincount(self.y), kind="stable")[:MAX_SCORES].tolist())

    @cached_property
    def _inputs(self) -> list[tuple[Mask, sparse.csr_array]]:
        """What each model reads: the words of all columns, then of each if there are few."""
        read = [self._is_word]
        if 1 < len(self.sizes) <= MAX_SCORES / max(len(self._classes), 1):
            read += [self._parts == 2 * column for column in range(len(self.sizes))]
        weighted = tf_idf(self.X, self._bounds, self._idf).astype(np.float32)
        return [(is_read, weighted[:, np.flatnonzero(is_read)]) for is_read in read]

    @cached_property
    def _unsupervised(self) -> sparse.csc_array:
        """The coefficients that give the categories, lengths and topics."""
        terms, parts = np.arange(len(self._parts)), self._parts
        # A whole cell is alone in its part, so its weight is 1, and its coefficient is its code.
        # The code 0 is left for cells that training did not see.
        counted = np.where(self._is_word, 1.0, terms - self._bounds[parts] + 1)
        by_part = sparse.csc_array((counted, (terms, parts)), (len(terms), len(self._bounds) - 1))
        return sparse.hstack([by_part[:, self._cells], by_part[:, ::2], self._topics()])

    def _topics(self) -> sparse.csc_array:
        """The leading singular directions of the commonest words: latent semantic analysis."""
        words = np.flatnonzero(self._is_word)
        commonest = np.argsort(self._idf[words], kind="stable")[:TOPIC_TERMS]
        sample = self._inputs[0][1][:: len(self.y) // TOPIC_ROWS + 1][:, commonest]
        directions = randomized_svd(sample, N_TOPICS, n_iter=2, random_state=0)[2]
        topics = np.zeros((len(self._parts), len(directions)), np.float32)
        topics[words[commonest]] = directions.T
        return sparse.csc_array(topics)

    @cached_property
    def _unsupervised_rows(self) -> Floats:
        return self._features(self._unsupervised).transform(self.X)

    def _features(self, coefficients: sparse.csc_array) -> TextFeatures:
        by_term = sparse.csr_array(coefficients, dtype=np.float32)
        starts, outputs = by_term.indptr.astype(np.intp), by_term.indices.astype(np.intp)
        return TextFeatures(
            self._n_plain, by_term.shape[1], self._bounds, self._idf, starts, outputs, by_term.data
        )

    @cached_property
    def _idf(self) -> Singles:
        counts = np.bincount(self.X.indices, minlength=self.X.shape[1])[self._n_plain :]
        idf = 1 + np.log((len(self.y) + 1) / (counts + 1))
        return np.where(self._is_word, idf, 1.0).astype(np.float32)

    @cached_property
    def _bounds(self) -> Indices:
        """Of the parts of the terms: each column's words, and then its whole cells."""
        return np.append(0, np.cumsum(self.sizes))

    @cached_property
    def _parts(self) -> Indices:
        return np.arange(2 * len(self.sizes)).repeat(np.ravel(self.sizes))

    @property
    def _is_word(self) -> Mask:
        return self._parts % 2 == 0

    @property
    def _cells(self) -> list[int]:
        """The parts that hold whole cells."""
        return [2 * column + 1 for column, (_, n_cells) in enumerate(self.sizes) if n_cells]

    @property
    def _n_plain(self) -> int:
        return int(self.X.shape[1] - self._bounds[-1])
