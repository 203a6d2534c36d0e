"""Say why a table is hard, and which pipelines suit it."""

from counterpoise.profile import ProfileSpec, profile
from counterpoise.search.recommender import recommend
from counterpoise.search.regression.advice import characterize_values
from counterpoise.search.results import Characterization
from counterpoise.tables import Encoder, Table, class_target, infer_task
from counterpoise.types import Progress, no_progress


def characterize(
    table: Table, spec: ProfileSpec, progress: Progress = no_progress
) -> Characterization:
    if (spec.task or infer_task(table, spec.target)[0]) == "regression":
        return characterize_values(table, spec, progress)
    found = profile(table, spec, progress)
    target = class_target(table, spec.target, spec.positive)
    if len(target.rows) < table.n_rows:
        table = table.with_frame(table.frame[target.rows])
    encoder = Encoder.fit(table, [spec.target, *spec.ignore])
    advice = recommend(encoder.transform(table.frame), target.y, encoder.categorical)
    return Characterization(**dict(found), recommendations=advice)
