"""The kinds of job, and what a kind's module provides.

Each module has `check(database, request)`, which the server calls before it queues a job, and
`run(work) -> Save`, which a child calls with no transaction open. It may also have
`warm_up(table, progress)`, which does the same work on a small table, so that an idle child has
its kernels compiled before the first job comes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from threading import Lock
from types import ModuleType
from typing import Any, TypeAlias

from sqlalchemy.orm import Session

from counterpoise.types import Progress
from counterpoise_service.database.engine import Database
from counterpoise_service.settings import Settings

KINDS = {
    "model": "counterpoise_service.models.work",
    "retraining": "counterpoise_service.retraining.work",
    "profile": "counterpoise_service.profiles.work",
    "resampling": "counterpoise_service.resamplings.work",
    "outliers": "counterpoise_service.outliers.work",
    "labelling": "counterpoise_service.labellings.work",
    "comparison": "counterpoise_service.comparisons.work",
    "evaluation": "counterpoise_service.evaluations.work",
    "batch": "counterpoise_service.batches.work",
}

# Stores the result, in the transaction that marks the job's success, and returns its path.
Save: TypeAlias = Callable[[Session], str]


@dataclass(frozen=True)
class JobContext:
    request: dict[str, Any]
    database: Database
    settings: Settings
    progress: Progress


# Two threads that import packages with cycles, such as SciPy's, can find each other's half done.
_importing = Lock()


def module_of(kind: str) -> ModuleType:
    with _importing:
        return import_module(KINDS[kind])


def import_kinds() -> None:
    """Do now the imports that a first check, or a first list of the methods, would wait for."""
    with _importing:
        for name in KINDS.values():
            import_module(name)
        import_module("counterpoise.catalogue").methods()
