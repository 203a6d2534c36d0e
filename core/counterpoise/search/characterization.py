"""Say why a table is hard, and which pipelines suit it."""

from counterpoise.profile import ProfileSpec, profile
from counterpoise.search.results import Characterization
from counterpoise.tables import Table
from counterpoise.types import Progress, no_progress


def characterize(
    table: Table, spec: ProfileSpec, progress: Progress = no_progress
) -> Characterization:
    return Characterization(**dict(profile(table, spec, progress)), recommendations=[])
