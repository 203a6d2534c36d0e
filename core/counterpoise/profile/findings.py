"""What a profile's figures mean, and what to do about them, in plain sentences."""

from counterpoise.profile.labelled import class_key
from counterpoise.profile.results import Profile
from counterpoise.profile.wording import counted, percent, some_rows
from counterpoise.tables.table import listed, quoted

MOSTLY = 0.6
HALF = 0.5
MILD_RATIO = 1.5
# Past this share of a class, lone rows are how the class is, not mistakes.
MAX_NOISE_SHARE = 0.3
MIN_JUDGED_ROWS = 6
MIN_ROWS_A_FEATURE = 10
MIN_SILHOUETTE = 0.5


def explain(profile: Profile) -> list[str]:
    sentences = (
        _imbalance(profile),
        _difficulty(profile),
        _other_classes(profile),
        _disjuncts(profile),
        _clumps(profile),
        _noise(profile),
        _shape(profile),
    )
    return [sentence for sentence in sentences if sentence]


def _imbalance(profile: Profile) -> str:
    count, largest = _n_positive(profile), max(profile.classes, key=profile.classes.__getitem__)
    opening = (
        f"Class {quoted(profile.positive)} is {count:,} of {profile.n_rows:,} rows "
        f"({percent(count / profile.n_rows)})."
    )
    if profile.imbalance_ratio < MILD_RATIO:
        return f"{opening} The classes are about equal in size, so imbalance is not a problem."
    accuracy = min(profile.classes[largest] / profile.n_rows, 0.999)
    return (
        f"{opening} Always answering {quoted(largest)} would be right {accuracy:.1%} of the time, "
        "so judge a model by precision and recall, not by accuracy."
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


def _other_classes(profile: Profile) -> str | None:
    scattered = [
        key
        for key in map(class_key, profile.rare_classes)
        if key != class_key(profile.positive)
        and profile.classes[key] >= MIN_JUDGED_ROWS
        and (types := profile.example_types_by_class[key])["rare"] + types["outlier"] >= HALF
    ]
    if not scattered:
        return None
    return f"Other rare classes lie scattered and will be hard to find: {listed(scattered)}."


def _disjuncts(profile: Profile) -> str | None:
    if not (candidates := profile.small_disjuncts.candidates):
        return None
    best = max(candidates, key=lambda found: len(found.rows) * found.precision)
    return (
        f"Apart from the bulk of their class, {sum(len(found.rows) for found in candidates):,} "
        f"rare rows form {counted(len(candidates), 'small group')}, such as {len(best.rows)} "
        f"{quoted(best.label)} rows where {best.rule}. These look like real special cases, which "
        "models tend to miss: keep them, and collect more like them."
    )


def _clumps(profile: Profile) -> str | None:
    clumps = profile.small_disjuncts.subclusters[class_key(profile.positive)]
    if (clumps.silhouette or 0) < MIN_SILHOUETTE or min(clumps.sizes) < MIN_JUDGED_ROWS:
        return None
    return (
        f"The {quoted(profile.positive)} rows are of {len(clumps.sizes)} distinct kinds, with "
        f"{', '.join(f'{size:,}' for size in clumps.sizes)} rows. Check that a model finds each."
    )


def _noise(profile: Profile) -> str | None:
    suspects = profile.small_disjuncts.suspected_noise
    labels = [class_key(suspect.label) for suspect in suspects]
    typed = profile.sample.typed
    odd = {key for key in set(labels) if labels.count(key) <= MAX_NOISE_SHARE * typed[key]}
    rows = [suspect.row for suspect, key in zip(suspects, labels, strict=True) if key in odd]
    if not rows or profile.example_types["safe"] < HALF / 2:
        return None
    return (
        f"Check the label of {some_rows(rows)}: each sits alone among another class, and no rule "
        "learnt from the other rows predicts it. Some may be wrong, others just unusual."
    )


def _shape(profile: Profile) -> str | None:
    own = profile.complexity_by_class[class_key(profile.positive)]
    features_a_row, line_errors = profile.complexity["T2"], own["L2"]
    if features_a_row is None or line_errors is None:
        return None
    n_features, count = round(features_a_row * profile.n_rows), _n_positive(profile)
    if count < n_features:
        return (
            f"There are more features ({n_features:,}) than {quoted(profile.positive)} rows, so "
            "some will seem to matter by chance. Prefer a simple model, or fewer columns."
        )
    if line_errors <= 0.1 and count >= MIN_ROWS_A_FEATURE * n_features:
        return "A straight boundary parts the classes well, so a linear model may be enough."
    return None


def _n_positive(profile: Profile) -> int:
    return profile.classes[class_key(profile.positive)]
