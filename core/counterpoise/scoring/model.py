"""A trained model, from a table's own columns to probabilities and labels."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from counterpoise.errors import InputError, TableError
from counterpoise.history import FeatureValues
from counterpoise.notices import code_of
from counterpoise.scoring.answers import PROBABILITY, Answers
from counterpoise.scoring.blocks import as_matrix, in_blocks
from counterpoise.scoring.calibration import Calibration
from counterpoise.scoring.explaining.background import Background
from counterpoise.scoring.explaining.explainer import draw_background, explain
from counterpoise.scoring.explaining.explanation import Explanation, Reason
from counterpoise.scoring.explaining.readable import ReadableRule, describe_rule
from counterpoise.scoring.explaining.reasons import main_reasons
from counterpoise.scoring.explaining.rebuilding import rebuild_background
from counterpoise.scoring.held_out import HeldOutPredictions
from counterpoise.scoring.lags import LagHistory
from counterpoise.scoring.past import StoredEvents
from counterpoise.scoring.policy import Policy
from counterpoise.scoring.predictors.ensembles import Blend
from counterpoise.scoring.spread import ErrorModel
from counterpoise.scoring.storage.archive import damage_reported, read_archive, write_archive
from counterpoise.scoring.storage.checks import require, require_range
from counterpoise.tables import Column, Encoded, Encoder, as_frame, open_cells
from counterpoise.tables.locations import is_location
from counterpoise.types import Floats, Label, Matrix, Task, class_key

_PLAIN = ("task", "target", "classes", "positive", "extras", "lineage")
_RECORDS = ("blend", "calibration", "held_out", "policy", "history", "background", "spread")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model:
    """A trained model: it turns rows into probabilities, labels or values, and gives reasons.

    Get one from `train` or `load_model`. It never changes, so threads may share it. Its methods
    take `rows` as a Polars or pandas frame, a dict of columns, a list of dicts, or a location: a
    file, folder, pattern, object store's address or `Query`. Columns are matched by name, and
    those that the model does not read are ignored.

    Attributes
    ----------
    task : {"classification", "regression"}
    target : str
        The column that it predicts.
    classes : tuple of labels
        In the order of the columns of `predict_proba`. Empty for regression.
    positive : int or None
        The position in `classes` of the class to find.
    policy : Policy or None
        Its default decision. Without one, the most probable class is chosen.
    lineage : dict
        The request, the members and the library versions that it was trained with.

    Examples
    --------
    >>> import counterpoise
    >>> rows = [{"heat": n / 4, "fault": n > 330 + n % 7 * 10} for n in range(400)]
    >>> model = counterpoise.train(rows, "fault", pipeline={"learner": {"name": "linear"}}).model
    >>> new = [{"heat": 20}, {"heat": 99}]
    >>> model.predict(new).tolist()
    [False, True]
    >>> model.predict_proba(new).shape
    (2, 2)
    >>> model.answer(new).columns
    ['label', 'probability_false', 'probability_true']
    >>> [[reason.column for reason in reasons] for reasons in model.reasons(new)]
    [[], ['heat']]
    >>> counterpoise.Model.from_bytes(model.to_bytes()).classes
    (False, True)
    """

    encoder: Encoder
    task: Task
    target: str
    classes: tuple[Label, ...] = ()
    positive: int | None = None
    blend: Blend
    calibration: Calibration
    spread: ErrorModel | None = None
    held_out: HeldOutPredictions | None = None
    policy: Policy | None = None
    history: StoredEvents | LagHistory | None = None
    background: Background | None = None
    extras: dict[str, Any] = field(default_factory=dict)
    lineage: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require(isinstance(self.classes, list | tuple), "the classes must be a list")
        object.__setattr__(self, "classes", tuple(self.classes))
        self._check_parts()
        self._check_descriptions()

    def __repr__(self) -> str:
        return f"Model(task={self.task!r}, target={self.target!r}, classes={self.classes!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the model file, and so depends on none of the classes inside."""
        return Model.from_bytes, (self.to_bytes(),)

    @cached_property
    def columns(self) -> list[Column]:
        """The columns that are read from rows, with those of its `history` and of its costs."""
        own = self._row_encoder.columns
        columns = [*(self.history.columns if self.history else ()), *own]
        by_name = {column.name: column for column in columns}
        priced = self.policy.columns if self.policy else []
        return [*by_name.values(), *(column for column in priced if column.name not in by_name)]

    def encode(
        self,
        rows: pl.DataFrame | list[Any],
        *,
        first_row: int = 1,
        lenient: bool = False,
        features: FeatureValues | None = None,
    ) -> Encoded:
        """Turn rows into the features that the model scores, those of its history included.

        Parameters
        ----------
        rows : polars.DataFrame or list of dicts
        first_row : int
            The number that messages give the first row.
        lenient : bool
            Whether an unreadable cell counts as missing, instead of raising a `TableError`.
        features : optional
            History features from a `State`, in place of those from the model's own past.

        Returns
        -------
        Encoded
            `X` of shape (n_rows, n_features), `bad_rows` and `warnings`.
        """
        if isinstance(self.history, LagHistory) and len(rows):
            rows = self.history.with_lags(as_frame(rows), first_row)
        if not isinstance(self.history, StoredEvents):
            return self.encoder.encode(rows, first_row=first_row, lenient=lenient)
        bad_rows: dict[int, str] = {}
        if features is None:
            events, bad_rows = self.history.definition.read_leniently(rows, first_row)
            if bad_rows and not lenient:
                raise TableError(bad_rows[min(bad_rows)])
            features = self.history.features(events)
        own = self._row_encoder.encode(rows, first_row=first_row, lenient=lenient)
        X = _with_columns(own.X, self._row_encoder.n_plain, features.values)
        return Encoded(X, own.bad_rows | bad_rows, [*own.warnings, *features.warnings])

    @cached_property
    def _row_encoder(self) -> Encoder:
        """The encoder without the features of `StoredEvents`, which are its last plain fields."""
        if not isinstance(self.history, StoredEvents):
            return self.encoder
        fields = self.encoder.plain_fields[: -len(self.history.definition.features)]
        return Encoder(**dict(self.encoder) | {"plain_fields": fields})

    @property
    def n_scores(self) -> int:
        # The columns of `score_matrix`.
        return len(self.classes) or (3 if self.spread else 1)

    def score_matrix(self, X: Matrix) -> Floats:
        """Score encoded rows, before any decision or change of prevalence.

        Parameters
        ----------
        X : ndarray or CSR matrix of shape (n_rows, n_features)
            The `X` of `encode`.

        Returns
        -------
        ndarray of shape (n_rows, n_scores)
            The probability of each class. For regression, the value and, if the model has a
            `spread`, the row's spread and its extreme value.
        """
        return in_blocks(self._score_block, as_matrix(X, self.blend.n_features))

    def predict_proba(self, rows: Any, policy: Policy | None = None) -> Floats:
        """Calibrated probabilities, at the prevalence that the decision states.

        Parameters
        ----------
        rows : frame, dict of columns, list of dicts or location
        policy : Policy, optional
            A decision from `policy_for`, in place of the model's own.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
        """
        if self.task == "regression":
            raise InputError("A regression model gives values, not probabilities.")
        return self._adjusted(self.score_matrix(self._encode(self._read(rows))), policy)

    def predict(self, rows: Any, policy: Policy | None = None) -> NDArray[Any]:
        """Each row's label under the decision or, for regression, its value.

        Parameters
        ----------
        rows : frame, dict of columns, list of dicts or location
        policy : Policy, optional
            A decision from `policy_for`, in place of the model's own.

        Returns
        -------
        ndarray of shape (n_rows,)
            Labels have the type that they had in training.
        """
        X = self._encode(rows := self._read(rows))
        if self.task == "regression":
            return self.score_matrix(X)[:, 0]
        return self.labels[Answers.for_rows(self, rows, policy or self.policy, X).codes]

    def answer(self, rows: Any, policy: Policy | None = None) -> pl.DataFrame:
        """All that the model says of each row, in the columns of a scored file.

        Parameters
        ----------
        rows : frame, dict of columns, list of dicts or location
        policy : Policy, optional
            A decision from `policy_for`, in place of the model's own.

        Returns
        -------
        polars.DataFrame
            `label` and a `probability_` column for each class. For regression: `value`, the
            interval from `low` to `high`, the `probability` of passing the level, and `alert`.
        """
        X = self._encode(rows := self._read(rows))
        return Answers.for_rows(self, rows, policy or self.policy, X).to_frame()

    @cached_property
    def labels(self) -> NDArray[Any]:
        # `classes` as an array, to index by codes.
        is_uniform = len({type(label) for label in self.classes}) == 1
        return np.array(self.classes, dtype=None if is_uniform else object)

    @cached_property
    def probability_columns(self) -> list[str]:
        # The name that each class's probability has in `answer`.
        return [f"{PROBABILITY}{class_key(label)}" for label in self.classes]

    def with_policy(self, policy: Policy | None) -> Self:
        """A copy with another default decision, which shares the compiled scorer.

        Parameters
        ----------
        policy : Policy or None
            From `counterpoise.decision.policy_for`.
        """
        return replace(self, policy=policy)

    def warm(self) -> Self:
        """Do now what the first prediction would have to: lay out the trees, load the kernels."""
        if self.history is not None:
            self.history.warm()
        nulls = self.encoder.transform_rows([dict.fromkeys(c.name for c in self.encoder.columns)])
        require(np.isfinite(self.score_matrix(nulls)).all(), "its predictions are no numbers")
        return self

    def explain(self, rows: Any, label: Label | None = None) -> Explanation:
        """Each column's Shapley value in each row's score.

        Parameters
        ----------
        rows : frame, dict of columns, list of dicts or location
        label : label, optional
            The class to explain; by default the positive one.

        Returns
        -------
        Explanation
        """
        return explain(self, self._encode(self._read(rows)), label)

    def reasons(self, rows: Any, n: int = 4, policy: Policy | None = None) -> list[list[Reason]]:
        """The columns that did most to flag each row.

        Parameters
        ----------
        rows : frame, dict of columns, list of dicts or location
        n : int
            The most reasons for one row.
        policy : Policy, optional
            A decision from `policy_for`, in place of the model's own.

        Returns
        -------
        list of list of Reason
            A list for each row, the strongest reason first. It is empty if the row is not flagged.
        """
        rows, policy = self._read(rows), policy or self.policy
        X = self._encode(rows)
        is_flagged = Answers.for_rows(self, rows, policy, X).is_flagged
        return main_reasons(self, policy, X, rows, is_flagged, n)

    def with_background(self, rows: Any) -> Self:
        """A copy that explains rows against these ones, and measures importance on them.

        Parameters
        ----------
        rows : frame, dict of columns, list of dicts or location
        """
        return replace(self, background=draw_background(self, self._encode(self._read(rows))))

    @cached_property
    def usable_background(self) -> Background:
        return self.background or rebuild_background(self)

    @property
    def importance(self) -> dict[str, float]:
        """Each column's share of all absolute Shapley values, the largest first."""
        shares = self.usable_background.importance
        order = np.argsort(-shares, kind="stable")
        return {self.encoder.columns[at].name: float(shares[at]) for at in order}

    def rules(self) -> list[ReadableRule]:
        """The rules of the members that can be read: decision trees and rule learners."""
        return [
            describe_rule(rule, self.encoder, self.classes, member)
            for member, part in enumerate(self.blend.parts, 1)
            for rule in part.rules()
        ]

    def to_bytes(self) -> bytes:
        """The model file: a zip archive of JSON and arrays, which holds no code."""
        plain = {name: getattr(self, name) for name in _PLAIN} | {"encoder": self.encoder.to_json()}
        return write_archive(plain, {name: getattr(self, name) for name in _RECORDS})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read and check a model file. Anything wrong with it is a `DamagedModelError`."""
        manifest, records = read_archive(data)
        with damage_reported():
            parts: dict[str, Any] = {name: records.get(name) for name in _RECORDS}
            return cls(
                encoder=Encoder.from_json(manifest["encoder"]),
                **{name: manifest[name] for name in _PLAIN},
                **parts,
            )

    def _read(self, rows: Any) -> pl.DataFrame | list[Any]:
        if not is_location(rows):
            return rows if isinstance(rows, list) else as_frame(rows)
        with open_cells(rows, columns=self.columns) as cells:
            frame = cells.collect()
        for warning in cells.warnings:
            warnings.warn(warning, stacklevel=3)
        return frame

    def _encode(self, rows: pl.DataFrame | list[Any]) -> Matrix:
        encoded = self.encode(rows)
        # These callers get bare arrays, and scores from a stale past must not pass in silence.
        for warning in encoded.warnings:
            if code_of(warning).startswith("history_"):
                warnings.warn(warning, stacklevel=3)
        return encoded.X

    def _score_block(self, X: Matrix) -> Floats:
        scores = self.calibration.apply(self.blend.scorer(X))
        return self.spread.scores(X, scores) if self.spread else scores

    def _adjusted(self, predictions: Floats, policy: Policy | None) -> Floats:
        policy = policy or self.policy
        return policy.adjust(predictions) if policy and self.classes else predictions

    def _check_parts(self) -> None:
        require(
            isinstance(self.blend, Blend)
            and isinstance(self.calibration, Calibration)
            and isinstance(self.held_out, HeldOutPredictions | None)
            and isinstance(self.history, StoredEvents | LagHistory | None)
            and isinstance(self.background, Background | None)
            and isinstance(self.spread, ErrorModel | None)
            and isinstance(self.policy, Policy | None),
            "a part is of the wrong kind",
        )
        n_classes = len(self.classes)
        require(self.task == self.blend.task, f"its blend is made for {self.blend.task}")
        require(
            self.blend.n_features == self.encoder.n_features, "its columns do not fit its blend"
        )
        require(
            len(self.calibration.knots) == self.blend.n_outputs
            and self.calibration.n_outputs == self.blend.parts[0].n_outputs == (n_classes or 1)
            and n_classes != 1,
            "its classes, blend and calibration do not fit each other",
        )
        require(
            self.policy is None or self.policy.n_classes == (n_classes or 2),
            "its decision is made for other classes",
        )
        if isinstance(self.history, StoredEvents):
            names = self.history.definition.names
            last = self.encoder.feature_names[: self.encoder.n_plain][-len(names) :]
            require(names and last == names, "its history's features do not fit its columns")
        if self.background is not None:
            self.background.require_compatible(self.encoder.n_features, len(self.encoder.columns))
        require(
            self.spread is None or (not n_classes and self.spread.fits(self.blend.n_features)),
            "its spread is made for another model",
        )
        if self.held_out is None:
            return
        y, predictions = self.held_out.y, self.held_out.predictions
        require(predictions.size == len(y) * self.n_scores, "held-out predictions do not fit")
        if n_classes:
            require(y.dtype.kind in "iu", "held-out classes must be codes")
            require_range(y, "a held-out class", 0, n_classes)

    def _check_descriptions(self) -> None:
        require(isinstance(self.target, str), "the target must be a name")
        require(
            all(isinstance(label, Label) for label in self.classes)
            and len(set(map(str, self.classes))) == len(self.classes)
            and len(set(map(class_key, self.classes))) == len(self.classes),
            "the classes must be distinct labels",
        )
        require(
            self.positive is None
            or (type(self.positive) is int and 0 <= self.positive < len(self.classes)),
            "the positive class is none of the classes",
        )
        require(
            all(isinstance(part, dict) for part in (self.extras, self.lineage)),
            "its extras and lineage must be objects",
        )


def _with_columns(X: Matrix, at: int, columns: Floats) -> Matrix:
    if isinstance(X, np.ndarray):
        return np.concatenate([X, columns], axis=1)
    from scipy.sparse import csr_array, hstack

    return hstack([X[:, :at], csr_array(columns), X[:, at:]], format="csr")
