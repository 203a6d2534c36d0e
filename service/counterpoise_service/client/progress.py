"""A progress bar for a job."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from counterpoise_service.jobs.schemas import Job
from counterpoise_service.terminal import plain_console, printable

Listener = Callable[[Job], None]


@contextmanager
def listening(progress: bool | Listener) -> Iterator[Listener]:
    """True draws a bar on standard error, if that is a terminal or a notebook."""
    if callable(progress):
        yield progress
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console = plain_console(stderr=True)
    bar = Progress(
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        disable=not (progress and (console.is_terminal or console.is_jupyter)),
    )
    task = bar.add_task("", total=1)
    with bar:
        yield lambda job: bar.update(
            task, completed=job.progress, description=printable(f"{job.kind}: {job.message}")
        )
