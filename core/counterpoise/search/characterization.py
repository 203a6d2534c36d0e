"""Say why a table is hard, and which pipelines suit it."""

from counterpoise.profile import ProfileSpec, profile
from counterpoise.search.regression.advice import characterize_values
from counterpoise.search.results import Characterization
from counterpoise.tables import Table, infer_task
from counterpoise.types import Progress, no_progress


def characterize(
    table: Table, spec: ProfileSpec, progress: Progress = no_progress
) -> Characterization:
    if (spec.task or infer_task(table, spec.target)[0]) == "regression":
        return characterize_values(table, spec, progress)
    return Characterization(**dict(profile(table, spec, progress)), recommendations=[])
