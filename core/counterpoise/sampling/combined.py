"""Oversampling followed by cleaning, under the names it is known by."""

from typing import Annotated, Literal

from pydantic import Field

from counterpoise.errors import InputError
from counterpoise.method import declare
from counterpoise.neighbors import Space
from counterpoise.sampling.base import BaseSampler, cost, parameters
from counterpoise.sampling.over.smote import SMOTE
from counterpoise.sampling.params import AN_OVERSAMPLER, Partners, Shares, Voters
from counterpoise.sampling.rows import SamplerInput
from counterpoise.sampling.under.cleaner import ExtremeClasses
from counterpoise.sampling.under.editing import ENN, Editor, TomekLinks, Vote
from counterpoise.types import Indices


@parameters
class AfterSMOTE(Editor):
    oversampler: Annotated[
        BaseSampler | None,
        AN_OVERSAMPLER,
        Field(description="An oversampler to run in place of SMOTE."),
    ] = None
    ratio: Annotated[
        Shares | None,
        Field(
            description="A class's size over the largest class's before cleaning; the "
            "oversampler's own by default, which for SMOTE is 1."
        ),
    ] = None
    k: Partners = 5

    def first_stage(self) -> BaseSampler:
        if self.oversampler and self.k != AfterSMOTE.k:
            raise InputError("Parameter 'k' is SMOTE's. With 'oversampler', set it in there.")
        return (self.oversampler or SMOTE(k=self.k, metric=self.metric)).with_ratio(self.ratio)


@declare("resampler", "smote_tomek", cost=cost(20, 0.3), family="combined")
@parameters
class SMOTETomek(AfterSMOTE, TomekLinks):
    """Oversample, and then remove both ends of each Tomek link.

    References
    ----------
    Batista, Prati and Monard (2004).

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import SMOTETomek
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = SMOTETomek(random_state=0).fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({1: 174, 0: 174})
    """


@declare("resampler", "smote_enn", cost=cost(30, 1.0), family="combined")
@parameters
class SMOTEENN(AfterSMOTE):
    """Oversample, and then remove the rows of any class whose neighbours disagree with them.

    References
    ----------
    Batista, Prati and Monard (2004).

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import SMOTEENN
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = SMOTEENN(random_state=0).fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({1: 149, 0: 143})
    """

    m: Voters = 3
    vote: Vote = "all"

    def unwanted(self, rows: SamplerInput, space: Space, extremes: ExtremeClasses) -> Indices:
        clean: Literal["common", "all"] = "common" if self.clean == "common" else "all"
        return ENN(k=self.m, vote=self.vote, clean=clean).unwanted(rows, space, extremes)
