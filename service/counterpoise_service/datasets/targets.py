"""What training would make of a column as its target."""

from counterpoise.errors import LimitError
from counterpoise.tables import class_target, infer_task, number_target
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.datasets.schemas import Target, TargetQuery

MAX_CLASSES_LISTED = 1000


def describe_target(dataset: StoredDataset, query: TargetQuery) -> Target:
    table = dataset.outline([query.name])
    task = query.task or infer_task(table, query.name)[0]
    if task == "regression":
        return Target(task=task, warnings=number_target(table, query.name).warnings)
    found = class_target(table, query.name)
    if len(found.classes) > MAX_CLASSES_LISTED:
        raise LimitError(
            f"Target {query.name!r} has {len(found.classes):,} classes, too many to list. "
            "Choose another column."
        )
    return Target(
        task=task,
        classes=found.classes,
        counts=found.counts.tolist(),
        positive=found.classes[found.positive],
        warnings=found.warnings,
    )
