"""What can be known wrong with a request from the target column alone, before any work."""

from counterpoise.decision import Relevance, fit_relevance
from counterpoise.errors import LimitError
from counterpoise.profile.specs import OutlierSpec, ProfileSpec
from counterpoise.tables import (
    ClassTarget,
    NumberTarget,
    Table,
    class_target,
    infer_task,
    number_target,
)
from counterpoise.types import Label
from counterpoise.validation.roles import read_groups_and_times, usable_rows, weighted_classes
from counterpoise.validation.specs import StructureSpec, TargetSpec

MAX_DESCRIBED_CLASSES = 200


def check_profile(table: Table, spec: ProfileSpec) -> None:
    """Raise an `InputError` if the profile cannot be made."""
    table = usable_rows(table, spec)[0]
    if (spec.task or infer_task(table, spec.target)[0]) == "classification":
        rows = checked_classes(table, spec, spec.positive).rows
    else:
        rows = checked_values(table, spec)[0].rows
    read_groups_and_times(table, spec, rows, n_folds=2)


def check_outliers(table: Table, spec: OutlierSpec) -> None:
    """Raise an `InputError` if the outliers cannot be ranked."""
    for name in spec.ignore:
        table.column(name)
    if spec.by_class:
        checked_classes(table, spec.by_class)


def checked_classes(table: Table, spec: TargetSpec, positive: Label | None = None) -> ClassTarget:
    _check_names(table, spec)
    if isinstance(spec, StructureSpec):
        target = weighted_classes(table, spec, positive)[0]
    else:
        target = class_target(table, spec.target, positive)
    n_classes = len(target.classes)
    if n_classes > MAX_DESCRIBED_CLASSES:
        raise LimitError(
            f"Target {spec.target!r} has {n_classes:,} different values, and at most "
            f"{MAX_DESCRIBED_CLASSES} classes can be described. Choose a column that holds "
            "classes."
        )
    return target


def checked_values(table: Table, spec: ProfileSpec) -> tuple[NumberTarget, Relevance]:
    _check_names(table, spec)
    target = number_target(table, spec.target)
    relevance = fit_relevance(target.y, spec.relevance, table.sampling_weights(target.rows))
    relevance.require_both_kinds(spec.target, target.y)
    return target, relevance


def _check_names(table: Table, spec: TargetSpec) -> None:
    for name in (*spec.ignore, *(spec.named_columns if isinstance(spec, StructureSpec) else ())):
        table.column(name)
