"""What training would make of a column as its target."""

import numpy as np

from counterpoise.errors import LimitError
from counterpoise.notices import code_of
from counterpoise.tables import Table, class_target, infer_task, number_target
from counterpoise.validation.roles import with_left_out
from counterpoise.validation.sample_design import SampleSpec
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.datasets.schemas import Target, TargetQuery

MAX_CLASSES_LISTED = 1000


def describe_target(dataset: StoredDataset, query: TargetQuery) -> Target:
    table = dataset.outline_for(SampleSpec(target=query.name, task=query.task), [query.name])
    task = query.task or infer_task(table, query.name)[0]
    if task == "regression":
        return Target(
            task=task, warnings=_warnings(table, number_target(table, query.name).warnings)
        )
    found = class_target(table, query.name)
    if len(found.classes) > MAX_CLASSES_LISTED:
        raise LimitError(
            f"Target {query.name!r} has {len(found.classes):,} classes, too many to list. "
            "Choose another column."
        )
    counts = np.bincount(found.y, table.sampling_weights(found.rows)).round().astype(int).tolist()
    return Target(
        task=task,
        classes=found.classes,
        counts=counts,
        positive=found.classes[len(counts) - 1 - int(np.argmin(counts[::-1]))],
        warnings=_warnings(table, found.warnings),
    )


def _warnings(table: Table, found: list[str]) -> list[str]:
    """The counts are exact, so that they came by way of a sample is no news."""
    said = [] if table.sample is None else table.sample.warnings
    return with_left_out(found, [text for text in said if code_of(text) != "table_sampled"])
