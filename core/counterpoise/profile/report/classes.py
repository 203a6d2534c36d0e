"""The profile of a table with classes, from its parts."""

from math import comb

import numpy as np

from counterpoise.notices import Notice
from counterpoise.profile.measures.complexity import CLASS_MEASURES, MEASURES, measure_complexity
from counterpoise.profile.measures.complexity.summary import MAX_PAIRS
from counterpoise.profile.measures.disjuncts import find_disjuncts, rows_to_watch
from counterpoise.profile.measures.disjuncts.trees import N_FOLDS
from counterpoise.profile.measures.example_types import (
    EXAMPLE_TYPES,
    N_NEIGHBORS,
    classify_examples,
    hvdm_space,
)
from counterpoise.profile.measures.imbalance import imbalance_degree, imbalance_ratio
from counterpoise.profile.report.findings import explain_folds, findings_for_classes
from counterpoise.profile.report.projection import MAX_POINTS, Axes
from counterpoise.profile.results import MeasureUncertainty, Profile, RowType, SampleSizes
from counterpoise.profile.rows.labelled import LabelledRows
from counterpoise.profile.rows.numeric_view import NumericView
from counterpoise.profile.rows.sample import ClassSample, equal_quotas
from counterpoise.profile.specs import ProfileSpec
from counterpoise.profile.threads import without_library_threads
from counterpoise.tables import Table
from counterpoise.types import Progress, no_progress
from counterpoise.wording import listed

# Rows are typed until their neighbour searches would add up to this many terms.
MAX_TYPING_TERMS = 12_000_000_000
MIN_TYPED_ROWS, MAX_TYPED_ROWS = 4_000, 20_000
# A small group is found only if its rows are typed, so the rare classes may go beyond that.
TYPED_RARE_ROWS = 6_000


def profile(table: Table, spec: ProfileSpec, progress: Progress = no_progress) -> Profile:
    """Say why a table with classes is hard to learn from."""
    progress(0.0, "Reading the columns")
    return profile_of(LabelledRows.examine(table, spec), spec, progress)


@without_library_threads
def profile_of(data: LabelledRows, spec: ProfileSpec, progress: Progress) -> Profile:
    assert data.structure is not None
    leaks, holdout, folds = data.leaks, data.structure.holdout, data.folds(N_FOLDS)
    rng, warnings, counts = np.random.default_rng(spec.seed), [*data.warnings], data.target.counts
    if (weights := data.table.sampling_weights(data.target.rows)) is not None:
        counts = np.bincount(data.y, weights).round().astype(np.intp)

    progress(0.1, "Comparing rows with their neighbours")
    typed = _rows_to_type(data, rng)
    space = hvdm_space(data.X, data.y, data.categorical)
    examples = classify_examples(space, data.y, typed.rows, folds=folds)
    watched = rows_to_watch(space, data.y, typed, examples)
    del space
    shares = np.array([typed.class_means(examples.types == kind) for kind in range(4)]).T
    types = data.by_class(dict(zip(EXAMPLE_TYPES, row, strict=True)) for row in shares.tolist())

    progress(0.25, "Looking for small groups and odd labels")
    view = NumericView.fit(data.X, data.y, data.categorical)
    disjuncts = find_disjuncts(data, view, typed, examples, *watched, rng, warnings)

    progress(0.55, "Measuring complexity")
    measured = _Measured(data, spec)

    progress(0.95, "Drawing the rows")
    drawn = ClassSample.draw(typed.y, MAX_POINTS, rng).rows
    projection = Axes.fit(data, view, rng).draw_own(typed.rows[drawn])
    for point, kind in zip(projection.points, examples.types[drawn], strict=True):
        point.type = EXAMPLE_TYPES[kind]

    undefined = measured.undefined
    if disjuncts.error_concentration is None:
        undefined["small_disjuncts.error_concentration"] = (
            "It needs both right and wrong predictions, and the trees made only one kind."
        )
    sample = SampleSizes(
        n_rows=sum(measured.counts),
        classes=data.by_class(measured.counts),
        typed=data.by_class(typed.counts.tolist()),
        is_whole_table=typed.is_whole and measured.is_whole and weights is None,
    )
    result = Profile(
        target=spec.target,
        positive=data.target.classes[data.target.positive],
        n_rows=int(counts.sum()),
        n_features=data.X.shape[1],
        classes=data.by_class(counts.tolist()),
        rare_classes=[data.target.classes[code] for code in data.rare],
        imbalance_ratio=imbalance_ratio(counts),
        imbalance_degree=imbalance_degree(counts),
        findings=[],
        validation=holdout,
        example_types=types[data.keys[data.target.positive]],
        example_types_by_class=types,
        small_disjuncts=disjuncts,
        complexity=measured.overall,
        complexity_by_class=measured.by_class,
        complexity_spread=measured.spread,
        undefined=undefined,
        sample=sample,
        warnings=[text for text in warnings if text not in leaks] + _caveats(data, sample),
        projection=projection,
        row_types=[
            RowType(row=row, label=data.target.classes[code], type=EXAMPLE_TYPES[kind])
            for row, code, kind in zip(
                data.row_numbers[typed.rows].tolist(), typed.y, examples.types, strict=True
            )
        ],
    )
    result.findings = [*leaks, *findings_for_classes(result), *explain_folds(result)]
    return result


def _rows_to_type(data: LabelledRows, rng: np.random.Generator) -> ClassSample:
    counts = data.target.counts
    size = int(np.clip(MAX_TYPING_TERMS // data.X.size, MIN_TYPED_ROWS, MAX_TYPED_ROWS))
    quotas = equal_quotas(counts, size)
    for_rare = equal_quotas(counts[data.rare], TYPED_RARE_ROWS)
    quotas[data.rare] = np.maximum(quotas[data.rare], for_rare)
    return ClassSample.with_quotas(data.y, quotas, rng)


class _Measured:
    """The complexity measures by name and class, each null with a reason where undefined."""

    def __init__(self, data: LabelledRows, spec: ProfileSpec) -> None:
        counts = data.target.counts
        self.overall: dict[str, float | None] = dict.fromkeys(MEASURES)
        self.by_class: dict[str, dict[str, float | None]] = {
            key: dict.fromkeys(CLASS_MEASURES) for key in data.keys
        }
        self.undefined: dict[str, str] = {}
        if np.count_nonzero(counts >= 2) < 2:
            reason = "It needs two classes of at least two rows each."
            self.undefined = dict.fromkeys(("complexity", "complexity_by_class"), reason)
            unknown = MeasureUncertainty(sampling=None, class_pairs=None, reason=reason)
            self.spread = dict.fromkeys(MEASURES, unknown)
            self.counts, self.is_whole = [0] * len(counts), True
            return
        found = measure_complexity(
            data.X, data.y, data.categorical, sample_size=spec.sample_size, seed=spec.seed
        )
        self.overall |= found.overall
        for code, key in enumerate(data.keys):
            if code in found.by_class:
                self.by_class[key] |= found.by_class[code]
            else:
                self.undefined[f"complexity_by_class.{key}"] = "The class has only one row."
        self.spread = found.spread
        self.counts, self.is_whole = found.sample.counts.tolist(), found.sample.is_whole


def _caveats(data: LabelledRows, sample: SampleSizes) -> list[str]:
    caveats: list[str] = []
    if not sample.is_whole_table:
        sentence = (
            f"Of {len(data.y):,} rows, {sum(sample.typed.values()):,} have an example type and "
            f"{sample.n_rows:,} stand behind the neighbour measures. They were drawn by class, "
            "rare rows first, compared with every row, and weighted to the table's class shares."
        )
        caveats.append(Notice("profile_sampled", sentence))
    if any(sample.typed[data.keys[code]] < data.target.counts[code] for code in data.rare):
        sentence = "Small groups and odd labels are listed from the typed rows only."
        caveats.append(Notice("rare_rows_sampled", sentence))
    if comb(len(data.keys), 2) > MAX_PAIRS:
        sentence = f"Measures of pairs of classes are averaged over {MAX_PAIRS} random pairs."
        caveats.append(Notice("class_pairs_sampled", sentence))
    counts = data.by_class(data.target.counts)
    if tiny := [key for key, count in counts.items() if count < N_NEIGHBORS]:
        sentence = f"A class of under five rows can have no safe row: {listed(tiny)}."
        caveats.append(Notice("no_safe_rows", sentence, classes=tiny))
    return caveats
