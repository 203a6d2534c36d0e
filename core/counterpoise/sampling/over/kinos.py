"""k-INOS: oversample from the rare rows that have other rare rows around them."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from counterpoise.method import declare
from counterpoise.neighbors import Space
from counterpoise.notices import Notice
from counterpoise.sampling.base import BaseSampler, cost, parameters
from counterpoise.sampling.over.smote import SMOTE
from counterpoise.sampling.params import AN_OVERSAMPLER, Distance, Shares, Voters
from counterpoise.sampling.ratios import grown_sizes
from counterpoise.sampling.rows import SamplerInput, SamplerOutput
from counterpoise.sampling.votes import neighbours
from counterpoise.types import Indices, Label


@declare("resampler", "kinos", cost=cost(4, 0.05), family="oversampler")
@parameters
class KINOS(BaseSampler):
    """Hide isolated rare rows from an oversampler, so that noise breeds no rows, then restore them.

    References
    ----------
    de Morais and Vasconcelos (2017). The neighbourhood is this project's reading of their idea.

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import KINOS
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = KINOS(random_state=0).fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({1: 185, 0: 180})
    """

    oversampler: Annotated[
        BaseSampler | None,
        AN_OVERSAMPLER,
        Field(description="The oversampler to wrap; `smote` by default."),
    ] = None
    k: Voters = 11
    tau: Annotated[
        int,
        Field(
            ge=0,
            le=1000,
            description="A rare row is withheld if fewer classmates than this are among its k "
            "nearest rows or have it among theirs.",
        ),
    ] = 3
    ratio: Annotated[
        Shares | None,
        Field(
            description="The final ratio, withheld rows included. If it is not set, the "
            "oversampler meets its own ratio without them, and they come on top."
        ),
    ] = None
    metric: Distance = "scaled"

    def check_counts(self, counts: Indices, labels: list[Label], n_columns: int) -> None:
        self._inner().check_counts(counts, labels, n_columns)

    def resample(self, rows: SamplerInput) -> SamplerOutput:
        withheld = self._isolated(rows)
        shown = np.delete(np.arange(len(rows)), withheld)
        rest = rows.after(SamplerOutput(shown))
        if self.ratio is not None:
            rest = replace(rest, held_back=rows.held_back + rows.counts - rest.counts)
        inner = self._inner().resample(rest)
        added = [
            new._replace(
                parent=shown[new.parent], partner=np.where(new.partner < 0, -1, shown[new.partner])
            )
            for new in inner.added
        ]
        kept = np.sort(np.concatenate([shown[inner.kept], withheld]))
        return SamplerOutput(kept, added, np.union1d(withheld, shown[inner.withheld]))

    def _inner(self) -> BaseSampler:
        return (self.oversampler or SMOTE(metric=self.metric)).with_ratio(self.ratio)

    def _isolated(self, rows: SamplerInput) -> Indices:
        ratio = self._inner().get_params()["ratio"]
        sizes = grown_sizes(1.0 if ratio is None else ratio, rows.counts, rows.labels)
        space, withheld = rows.space(self.metric), [np.arange(0)]
        for code in np.flatnonzero(sizes > rows.counts).tolist():
            members = rows.of_class(code)
            isolated = members[influence(rows, space, members, self.k) < self.tau]
            if len(isolated) and len(members) - len(isolated) < 2:
                rows.warnings.append(
                    Notice(
                        "none_withheld",
                        f"{rows.describe(code)} has under two rows that reach tau={self.tau}, "
                        "so none was withheld.",
                        label=rows.labels[code],
                    )
                )
            elif len(isolated):
                withheld.append(isolated)
                rows.warnings.append(
                    Notice(
                        "rows_withheld",
                        f"{rows.describe(code)} had {len(isolated):,} withheld from the "
                        "oversampler "
                        + ("and put back." if self.ratio else "and put back on top of its ratio."),
                        label=rows.labels[code],
                        n_rows=len(isolated),
                    )
                )
        return np.sort(np.concatenate(withheld))


def influence(rows: SamplerInput, space: Space, members: Indices, k: int) -> Indices:
    """For each row of a class, its classmates among its nearest and its reverse nearest rows."""
    near = neighbours(rows, space, k, members)
    at, rank = np.nonzero(rows.y[near] == rows.y[members[0]])
    other, n = np.searchsorted(members, near[at, rank]), len(members)
    links = np.union1d(at * n + other, other * n + at)
    return np.bincount(links // n, minlength=n)
