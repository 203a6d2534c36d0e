"""Say why a table is hard, and which pipelines suit it."""

from counterpoise.profile import ProfileSpec
from counterpoise.profile.report.classes import profile_of
from counterpoise.profile.rows.labelled import LabelledRows
from counterpoise.search.history.trial import with_trial
from counterpoise.search.recommender import recommend
from counterpoise.search.regression.advice import characterize_values
from counterpoise.search.results import Characterization
from counterpoise.tables import Table, infer_task
from counterpoise.types import Progress, no_progress


def characterize(
    table: Table, spec: ProfileSpec, progress: Progress = no_progress
) -> Characterization:
    if (spec.task or infer_task(table, spec.target)[0]) == "regression":
        return with_trial(characterize_values(table, spec, progress), table, spec)
    progress(0.0, "Reading the columns")
    data = LabelledRows.examine(table, spec)
    found = profile_of(data, spec, progress)
    advice = recommend(data.encoded, data.y, data.encoder.categorical)
    return with_trial(Characterization(**dict(found), recommendations=advice), table, spec)
