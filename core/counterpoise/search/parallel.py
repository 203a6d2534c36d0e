"""The one place where work is spread: over this machine's cores, or over a Dask cluster."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, Generic, Self, TypeVar

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from counterpoise.errors import CounterpoiseError
from counterpoise.memory import LIBRARY_BYTES, usable_memory
from counterpoise.types import Matrix

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")

CONNECT_SECONDS = 10
# In multiples of the features' bytes: what a training holds throughout, and what each fit adds.
SHARED_COPIES, COPIES_A_FIT = 3, 3.5


class Workers(Generic[Shared]):
    """Runs `work(shared, job)` for many jobs, with the same results wherever they run.

    `shared` is the large part, which reaches each machine once. Without a `scheduler` the jobs
    run in threads: learners release the GIL, and threads need neither a start nor a copy. Work that
    `fits` nothing is spared the import of scikit-learn. At `most` so many threads run jobs.

    Attributes
    ----------
    size : int
        How many jobs run at once.
    n_cores : int
        The cores of this machine, which those jobs may share out.
    """

    def __init__(
        self,
        shared: Shared,
        scheduler: str | None = None,
        fits: bool = True,
        most: int | None = None,
    ) -> None:
        self.shared, self.scheduler, self.fits, self.most = shared, scheduler, fits, most
        self.n_cores: int = joblib.cpu_count()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(_fit_for_threads(_fitting_warnings() if self.fits else ()))
            if self.scheduler is None:
                self.size = min(self.n_cores, self.most or self.n_cores)
                self._executor: Any = ThreadPoolExecutor(self.size)
                self._handle: Any = self.shared
                stack.callback(self._executor.shutdown, cancel_futures=True)
            else:
                client = stack.enter_context(_connect(self.scheduler))
                self.size = sum(client.nthreads().values())
                self._executor = client.get_executor(pure=False)
                # Unlike scattered data, a task's result is made again if its worker is lost.
                self._handle = client.submit(_Opaque(self.shared).open, pure=False)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)

    def submit(self, work: Callable[[Shared, Task], Result], job: Task) -> Future[Result]:
        if self.scheduler is None:
            return self._executor.submit(work, self._handle, job)
        return self._executor.submit(_remotely, work, self._handle, _Opaque(job))

    def map(self, work: Callable[[Shared, Task], Result], jobs: Iterable[Task]) -> Iterator[Result]:
        """The results in the order of `jobs`, of which only a few are taken ahead."""
        running: list[Future[Result]] = []
        for job in jobs:
            running.append(self.submit(work, job))
            if len(running) > 2 * self.size:
                yield running.pop(0).result()
        while running:
            yield running.pop(0).result()


def fits_at_once(X: Matrix, memory_budget_mb: float) -> int:
    """How many fits on all rows of `X` have room side by side. Two are always allowed."""
    n_bytes = X.nbytes if isinstance(X, np.ndarray) else X.data.nbytes + X.indices.nbytes
    shared, limit = LIBRARY_BYTES + SHARED_COPIES * n_bytes, usable_memory()
    # A table that had to be read whole may be past the budget already.
    if shared < memory_budget_mb * 1e6 < limit:
        limit = int(memory_budget_mb * 1e6)
    return max(int((limit - shared) / (COPIES_A_FIT * n_bytes + 1)), 2)


class _Opaque(Generic[Task]):
    """Keeps Dask from searching a value for tasks and rebuilding its containers."""

    def __init__(self, content: Task) -> None:
        self.content = content

    def open(self) -> Task:
        return self.content


def _remotely(work: Callable[[Shared, Task], Result], shared: Shared, job: _Opaque[Task]) -> Result:
    # For good: a limit that one job lifted on leaving would change its neighbour's sums.
    threadpool_limits(1, user_api="blas")
    return work(shared, job.open())


def _fitting_warnings() -> tuple[type[Warning], ...]:
    from scipy.linalg import LinAlgWarning
    from sklearn.exceptions import ConvergenceWarning

    return ConvergenceWarning, LinAlgWarning


@contextmanager
def _fit_for_threads(muted: Iterable[type[Warning]]) -> Iterator[None]:
    """One BLAS thread a job. Learners report these warnings, but cannot mute them in threads."""
    with threadpool_limits(1, user_api="blas"), warnings.catch_warnings():
        for category in muted:
            warnings.simplefilter("ignore", category)
        warnings.filterwarnings("ignore", "Sending large graph")
        yield


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise CounterpoiseError(
            "A scheduler needs Dask. Install it with `pip install 'counterpoise[dask]'`."
        ) from None
    with ExitStack() as stack:
        try:
            client = stack.enter_context(
                Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
            )
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except OSError as error:
            raise CounterpoiseError(
                "The Dask scheduler does not answer, or has no workers. Check its address."
            ) from error
        try:
            yield client
        except KilledWorker as error:
            raise CounterpoiseError(
                "Several Dask workers died on the same task. They may need more memory."
            ) from error
        except Exception as error:
            # Whatever was in flight fails in its own way: cancelled, closed or timed out.
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise CounterpoiseError(
                "The Dask scheduler was lost or restarted during the work. Check it, and try again."
            ) from error
