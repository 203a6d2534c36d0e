"""The profile of a numeric target, with the pipelines that suit it."""

from counterpoise.profile import Profile, ProfileSpec, profile_values
from counterpoise.search.regression.portfolio import pipeline
from counterpoise.search.results import Characterization, Recommendation
from counterpoise.tables import Table, infer_task
from counterpoise.types import Progress

# With a larger shortfall the columns say too little for a flexible model to pay.
WEAK_SHORTFALL = 0.6
FEW_RARE_ROWS = 60


def characterize_values(table: Table, spec: ProfileSpec, progress: Progress) -> Characterization:
    found = profile_values(table, spec, progress)
    if spec.task is None and (statement := infer_task(table, spec.target)[1]):
        found.warnings.insert(0, statement)
    return Characterization(**dict(found), recommendations=_recommend(found))


def _recommend(found: Profile) -> list[Recommendation]:
    assert found.rare_region is not None
    n_rare, shortfall = found.n_rows - found.classes["ordinary"], found.rare_region.shortfall
    pull = f"Nearest rows fall {min(max(shortfall, 0), 1):.0%} short of the rare values"
    weak = (pipeline("linear"), f"{pull}, so a simple model finds what there is without the noise.")
    few = (
        pipeline("extra_trees", min_samples_leaf=2),
        f"With {n_rare:,} rare rows, averaging many trees keeps any one from deciding.",
    )
    smooth = (
        pipeline("neural_network", l2=0.3, effort=2.0),
        "A network follows a trend beyond the values it has seen, which trees cannot.",
    )
    sharp = (
        pipeline("gradient_boosting", num_leaves=6, min_samples_leaf=5, subsample=0.8),
        f"{pull}. Boosting spends its trees where the errors are largest.",
    )
    ranked = [sharp, smooth, few]
    if shortfall > WEAK_SHORTFALL:
        ranked = [weak, few, smooth]
    elif n_rare < FEW_RARE_ROWS:
        ranked = [few, smooth, sharp]
    return [Recommendation(**dict(one), expected_gain=None, reason=why) for one, why in ranked]
