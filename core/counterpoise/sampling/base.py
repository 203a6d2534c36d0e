"""What all samplers share: checked input, provenance and scikit-learn's conventions."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from counterpoise.errors import ClassTooSmallError, InputError, LimitError
from counterpoise.method import Cost, Method
from counterpoise.notices import Notice
from counterpoise.sampling.inputs.arrays import ArrayInput
from counterpoise.sampling.inputs.frames import FrameInput, read_frame
from counterpoise.sampling.inputs.targets import TargetInput
from counterpoise.sampling.params import Shares
from counterpoise.sampling.rows import ORIGINS, SamplerInput, SamplerOutput
from counterpoise.tables import MAX_CLASSES
from counterpoise.types import Indices, Label

T = TypeVar("T")
SECONDS_A_CELL = 1e-8
SECONDS_A_TERM = 4e-11

NO_FEATURES = "{!r} needs a column that is not the target, an identifier or left out."


def cost(passes: float, pairs: float = 0.0) -> Cost:
    """Rough seconds of one core, for a table whose rare class is a twentieth.

    The method makes `passes` over the cells, and measures that share of all `pairs` of rows.
    """
    return lambda rows, width: (
        rows * width * (passes * SECONDS_A_CELL + pairs * rows * SECONDS_A_TERM)
    )


@dataclass_transform(kw_only_default=True, eq_default=False)
def parameters(sampler: type[T]) -> type[T]:
    """Make the annotated attributes, inherited ones too, the constructor's keywords."""
    return dataclass(kw_only=True, eq=False, repr=False)(sampler)


@parameters
class BaseSampler(BaseEstimator):
    """A sampler implements `resample`, from checked `SamplerInput` to a `SamplerOutput`.

    Parameters
    ----------
    categorical, integers : sequence of int or str
        Columns that hold category codes, or whole numbers, although their dtype does not say so.
    classes : sequence, optional
        The labels that a `y` of codes 0 .. K-1 stands for, as ratios and warnings name them.
    random_state : int or RandomState, optional
    n_jobs : int, optional
        Threads; every core by default. The result does not depend on it.

    Attributes
    ----------
    parent_ : ndarray of shape (n_resampled,)
        The input position that each row is, or was made from. `weights[parent_]` are its weights.
    partner_ : ndarray of shape (n_resampled,)
        The position that an interpolated row stepped towards, otherwise -1.
    origin_ : ndarray of shape (n_resampled,)
        "original", "copy" or "synthetic".
    withheld_ : ndarray
        The positions that k-INOS hid from its oversampler.
    warnings_ : list of str
        Every fallback, and a run that changed nothing.
    """

    declaration: ClassVar[Method]
    # False for samplers that look at the target alone, and so accept cells of any kind.
    reads_cells: ClassVar[bool] = True

    categorical: Sequence[int | str] = ()
    integers: Sequence[int | str] = ()
    classes: Sequence[Label] | None = None
    random_state: int | np.random.RandomState | None = None
    n_jobs: int | None = None

    def resample(self, rows: SamplerInput) -> SamplerOutput:
        raise NotImplementedError

    def check_counts(self, counts: Indices, labels: list[Label], n_columns: int) -> None:
        """This method's part of `check`."""

    def check(self, counts: Indices, labels: list[Label], n_columns: int) -> None:
        # Refuse at once what classes of these sizes rule out.
        if np.count_nonzero(counts) < 2:
            raise ClassTooSmallError("The rows are all of one class; resampling needs two.")
        if len(labels) > MAX_CLASSES:
            raise LimitError(
                f"The target has {len(labels):,} classes, past the limit of {MAX_CLASSES:,}. "
                "Check that it is the right column."
            )
        self.check_counts(counts, labels, n_columns)

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Resample the rows, and return them in the form in which they came.

        The rows that stay come first, in their order. New rows follow them.

        Parameters
        ----------
        X : array, sparse matrix, or pandas or Polars frame of shape (n_rows, n_columns)
            Missing values are allowed. A frame may hold categories and dates too.
        y : array-like of shape (n_rows,)
            The classes or, for a resampler for regression, the numbers.

        Returns
        -------
        X_new : like `X`, of shape (n_resampled, n_columns)
        y_new : like `y`, of shape (n_resampled,)
        """
        sampler = self.checked()
        reading = (X, sampler.categorical, sampler.integers, self.reads_cells)
        source = (
            read_frame(*reading) if hasattr(X, "columns") else ArrayInput(*reading, self.n_jobs)
        )
        target = TargetInput(y, source.n_rows)
        if "classification" in self.declaration.tasks:
            outcome = self.run(source, *target.classes(self.classes))
            return source.rebuild(outcome), target.pick(outcome)
        numbers = target.numbers()
        outcome = self.run(source, numbers, [])
        return source.rebuild(outcome), target.replace(outcome, outcome.targets(numbers))

    def fit(self, X: Any, y: Any) -> Self:
        """Resample only to set the attributes, such as `parent_`, and return the sampler."""
        self.fit_resample(X, y)
        return self

    def run(
        self, source: ArrayInput | FrameInput, y: NDArray[Any], labels: list[Label]
    ) -> SamplerOutput:
        # Resample input that has been read, and set the attributes. Numbers have no `labels`.
        sampler = self.checked()
        if not source.n_rows:
            raise InputError("There are no rows to resample.")
        if self.reads_cells and not source.matrix.shape[1]:
            raise InputError(NO_FEATURES.format(self.declaration.name))
        rng, warnings = check_random_state(sampler.random_state), list(source.warnings)
        context = (source.categorical, source.integers, rng, sampler.n_jobs, warnings)
        rows = SamplerInput(source.matrix, y, labels, *context)
        if labels:
            sampler.check(rows.counts, labels, source.width)
        outcome = sampler.resample(rows)
        is_same = len(outcome.kept) == len(outcome.parent) == len(rows)
        if is_same and self.declaration.name != "none":
            warnings.append(
                Notice(
                    "nothing_resampled", f"{self.declaration.name!r} found no row to add or remove."
                )
            )
        self.parent_, self.partner_, self._origin = outcome.parent, outcome.partner, outcome.origin
        self.withheld_, self.warnings_ = outcome.withheld, warnings
        self.n_features_in_, self._names = len(source.names), source.names
        return outcome

    def checked(self) -> Self:
        # A copy with valid parameters. A wrapper and the sampler inside it share their context.
        method, sampler = self.declaration, copy.copy(self)
        plain = method.params.model_fields.keys() - method.nested.keys()
        sampler.__dict__.update(method.checked({name: getattr(self, name) for name in plain}))
        for name, marker in method.nested.items():
            if (inner := getattr(self, name)) is None:
                continue
            if not isinstance(inner, BaseSampler) or inner.declaration.family != marker.family:
                raise InputError(
                    f"Parameter {name!r} of {method.name!r} takes a Counterpoise {marker.family}, "
                    f"which {inner!r} is not."
                )
            setattr(sampler, name, inner := inner.checked())
            sampler.categorical = [*self.categorical, *inner.categorical]
            sampler.integers = [*self.integers, *inner.integers]
            if self.random_state is None:
                sampler.random_state = inner.random_state
        return sampler

    def with_ratio(self, ratio: Shares | None) -> Self:
        # This sampler as a wrapper runs it: at the wrapper's ratio, if that has one.
        return self if ratio is None else copy.copy(self).set_params(ratio=ratio)

    @property
    def origin_(self) -> NDArray[np.str_]:
        return np.array(ORIGINS)[self._origin]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The columns stay as they are."""
        names = [name if isinstance(name, str) else f"x{name}" for name in self._names]
        return np.asarray(names if input_features is None else input_features, dtype=object)
