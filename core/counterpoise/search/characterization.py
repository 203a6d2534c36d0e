"""Say why a table is hard, and which pipelines suit it."""

from collections.abc import Mapping
from typing import Any

from counterpoise.errors import InputError
from counterpoise.notices import Notice
from counterpoise.profile import Profile, ProfileSpec, quick_measures
from counterpoise.profile.report.classes import profile_of
from counterpoise.profile.report.values import profile_and_rows
from counterpoise.profile.rows.labelled import LabelledRows
from counterpoise.search.history.trial import with_trial
from counterpoise.search.pipeline import describe
from counterpoise.search.recommender.advice import Recommender
from counterpoise.search.recommender.meta_model import shipped_meta_model
from counterpoise.search.recommender.trial_fits import TrialFits
from counterpoise.search.recommender.trial_scores import TrialScores
from counterpoise.search.results import Characterization, Recommendation
from counterpoise.search.specs import TrainSpec
from counterpoise.tables import Table, infer_task
from counterpoise.types import Progress, no_progress
from counterpoise.validation.roles import usable_rows

# Of the progress, the part that comes before the trial fits.
PROFILE_SHARE = 0.6


def characterize(
    table: Table, spec: ProfileSpec, progress: Progress = no_progress
) -> Characterization:
    """Profile a table, and recommend pipelines from its measures and a few quick trial fits.

    Parameters
    ----------
    table : Table
    spec : ProfileSpec
        The target, and any time or group column that the folds must respect.
    progress : callable, optional
        Called with the share that is done and a message.

    Returns
    -------
    Characterization
        The profile, with `recommendations` in the order of their `expected_gain`.
    """
    profiling, trying = _part(progress, 0.0, PROFILE_SHARE), _part(progress, PROFILE_SHARE, 0.99)
    task, statement = (spec.task, None) if spec.task else infer_task(table, spec.target)
    if task == "regression":
        found, rows = profile_and_rows(table, spec, profiling)
        found.warnings[:0] = filter(None, [statement])
    else:
        progress(0.0, "Reading the columns")
        rows = LabelledRows.examine(table, spec)
        found = profile_of(rows, spec, profiling)
    recommendations = _recommend(usable_rows(table, spec)[0], spec, found, rows, trying)
    meta_dataset = shipped_meta_model(task).meta_dataset
    result = Characterization(
        **dict(found),
        recommendations=recommendations,
        baseline=describe(meta_dataset.pipelines[meta_dataset.baseline]),
    )
    return with_trial(result, table, spec)


def _recommend(
    table: Table, spec: ProfileSpec, found: Profile, rows: LabelledRows, progress: Progress
) -> list[Recommendation]:
    """Adds a warning to `found` if trial fits are lacking."""
    assert rows.structure is not None
    meta_model = shipped_meta_model(found.task)
    unused = "positive" if found.relevance else "relevance"
    settings = {name: value for name, value in spec if name in TrainSpec.model_fields}
    request = TrainSpec(**settings | {"task": found.task, unused: None})
    try:
        fits = TrialFits(table, request, rows.structure, rows.encoder)
    except InputError:
        measures, predictions = quick_measures(rows.X, rows.y, rows.categorical), {}
    else:
        meta_model = meta_model.with_pipelines(fits.adapted(meta_model.meta_dataset.pipelines))
        measures = fits.measures()
        predictions = fits.run(meta_model.meta_dataset.trials, progress) if spec.trial_fits else {}
    n_wanted = len(meta_model.meta_dataset.tried)
    if spec.trial_fits and (n_lacking := n_wanted - len(predictions)):
        sentence = (
            f"{n_lacking} of {n_wanted} pipelines could not be tried, for lack of time or of rare "
            "rows, so the recommendations lean more on other tables."
        )
        found.warnings.append(Notice("pipelines_not_tried", sentence, n_pipelines=n_lacking))
    scores = TrialScores.of(fits.held_out, list(predictions.values())) if predictions else None
    advised = Recommender(meta_model, measures, list(predictions), scores).recommendations()
    if scores is None or not scores.is_noise:
        return advised
    sentence = "In trial fits no pipeline was clearly better than chance, so no gain is expected."
    found.warnings.append(Notice("trials_no_skill", sentence))
    unknown = {"expected_gain": None, "resampling_gain": None}
    return [one.model_copy(update=unknown) for one in advised]


def _part(progress: Progress, start: float, end: float) -> Progress:
    def report(fraction: float, message: str, detail: Mapping[str, Any] | None = None) -> None:
        progress(start + (end - start) * fraction, message, detail)

    return report
