"""What a profile's figures mean, and what to do about them, in plain sentences."""

from counterpoise.profile.results import Profile
from counterpoise.types import class_key
from counterpoise.wording import counted, listed, percent, quoted, some_rows

MOSTLY = 0.6
HALF = 0.5
MILD_RATIO = 1.5
CLEAR_LEAD = 0.15
MIN_CRISP_SHARE = 0.25
MAX_LINE_ERRORS = 0.1
MIN_JUDGED_ROWS = 6
MIN_ROWS_A_FEATURE = 4
MIN_SILHOUETTE = 0.5


def findings_for_classes(profile: Profile) -> list[str]:
    sentences = (
        _imbalance(profile),
        _difficulty(profile),
        _other_classes(profile),
        *explain_groups(profile),
        _noise(profile),
        _shape(profile),
    )
    return [sentence for sentence in sentences if sentence]


def explain_groups(profile: Profile) -> list[str]:
    """The part that also holds for the rare values of a number."""
    return [sentence for sentence in (_disjuncts(profile), _clumps(profile)) if sentence]


def explain_folds(profile: Profile) -> list[str]:
    """That rows are related is news. That they are not is left to `validation`."""
    holdout = profile.validation
    return [holdout.reason] if holdout and holdout.reason and holdout.scheme != "stratified" else []


def _imbalance(profile: Profile) -> str:
    share = _n_positive(profile) / profile.n_rows
    opening = (
        f"Class {quoted(profile.positive)} is {_n_positive(profile):,} of {profile.n_rows:,} rows "
        f"({percent(share)})."
    )
    if profile.imbalance_ratio < MILD_RATIO:
        return f"{opening} The classes are about equal in size, so imbalance is not a problem."
    if share >= HALF:
        return f"{opening} It is not the rare class; set `positive` if you meant that one."
    return (
        f"{opening} A model that never finds it could still be right {min(1 - share, 0.999):.1%} "
        "of the time, so judge models by precision and recall, not by accuracy."
    )


def _difficulty(profile: Profile) -> str | None:
    if _n_positive(profile) < MIN_JUDGED_ROWS:
        return None
    types, label = profile.example_types, quoted(profile.positive)
    isolated = types["rare"] + types["outlier"]
    if types["safe"] >= MOSTLY:
        return (
            f"The class is easy to find: {percent(types['safe'])} of the {label} rows sit among "
            "their own kind. Resampling is unlikely to help."
        )
    found = _found_by_rules(profile, class_key(profile.positive))
    is_ahead = found >= types["safe"] + types["borderline"] / 2 + CLEAR_LEAD
    if is_ahead and (found >= MOSTLY or isolated >= HALF):
        return (
            f"Rules work better than likeness here: a simple model finds {percent(found)} of the "
            f"{label} rows, though only {percent(types['safe'])} sit among their own kind. Methods "
            "that rely on nearest rows, such as SMOTE, are unlikely to help."
        )
    if isolated >= HALF:
        return (
            f"The class is scattered: {percent(isolated)} of the {label} rows sit alone or in "
            "pairs among other classes. Expect many false alarms for each one found. New columns "
            "would help most; inventing rows between these ones is likely to hurt."
        )
    return (
        f"The classes overlap: {percent(types['borderline'])} of the {label} rows lie on the "
        f"border with another class, and {percent(isolated)} deep inside one. Finding more of "
        "them will cost false alarms, so choose the threshold by what each mistake costs."
    )


def _found_by_rules(profile: Profile, key: str) -> float:
    """The recall of a tree, or of a line if there are enough rows to believe its training fit."""
    by_tree = profile.small_disjuncts.tree_recall[key]
    line_errors = profile.complexity_by_class[key]["L2"]
    if line_errors is None or profile.classes[key] < MIN_ROWS_A_FEATURE * profile.n_features:
        return by_tree
    return max(by_tree, 1 - line_errors)


def _other_classes(profile: Profile) -> str | None:
    scattered = [
        key
        for key in map(class_key, profile.rare_classes)
        if key != class_key(profile.positive)
        and profile.classes[key] >= MIN_JUDGED_ROWS
        and (types := profile.example_types_by_class[key])["rare"] + types["outlier"] >= HALF
        and _found_by_rules(profile, key) < HALF
    ]
    if not scattered:
        return None
    return f"Other rare classes lie scattered and will be hard to find: {listed(scattered)}."


def _disjuncts(profile: Profile) -> str | None:
    if not (candidates := profile.small_disjuncts.candidates):
        return None
    best = max(candidates, key=lambda found: len(found.rows) * found.precision)
    return (
        f"{sum(len(found.rows) for found in candidates):,} rare rows form "
        f"{counted(len(candidates), 'small group')} apart from the rest of their kind. The "
        f"clearest has {len(best.rows)} {quoted(best.label)} rows, where {best.rule}. "
        "Models tend to miss such special cases: keep them, and collect more like them."
    )


def _clumps(profile: Profile) -> str | None:
    clumps = profile.small_disjuncts.subclusters[class_key(profile.positive)]
    if (clumps.silhouette or 0) < MIN_SILHOUETTE or min(clumps.sizes) < MIN_JUDGED_ROWS:
        return None
    *others, last = (f"{size:,}" for size in clumps.sizes)
    return (
        f"The {quoted(profile.positive)} rows are of {len(clumps.sizes)} distinct kinds, with "
        f"{', '.join(others)} and {last} rows. Check that a model finds each."
    )


def _noise(profile: Profile) -> str | None:
    # Where classes blend into each other, a lone row is to be expected and is no mistake.
    is_crisp = {
        key: types["safe"] >= max(MIN_CRISP_SHARE, 2 * types["borderline"])
        for key, types in profile.example_types_by_class.items()
    }
    rows = [
        suspect.row
        for suspect in profile.small_disjuncts.suspected_noise
        if is_crisp[class_key(suspect.label)] and is_crisp[class_key(suspect.resembles)]
    ]
    if not rows:
        return None
    return (
        f"Check the label of {some_rows(rows)}. A row is listed when it sits alone among another "
        "class and no rule learnt from the other rows predicts it: it is mislabelled or unusual."
    )


def _shape(profile: Profile) -> str | None:
    count = _n_positive(profile)
    line_errors = profile.complexity_by_class[class_key(profile.positive)]["L2"]
    if line_errors is None or count < MIN_JUDGED_ROWS:
        return None
    if count < profile.n_features:
        return (
            f"There are more features ({profile.n_features:,}) than {quoted(profile.positive)} "
            "rows, so some will seem to matter by chance. Prefer a simple model, or fewer columns."
        )
    if line_errors <= MAX_LINE_ERRORS and count >= MIN_ROWS_A_FEATURE * profile.n_features:
        return "A straight boundary parts the classes well, so a linear model may be enough."
    return None


def _n_positive(profile: Profile) -> int:
    return profile.classes[class_key(profile.positive)]
