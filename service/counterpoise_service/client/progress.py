"""A progress bar for a job."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from counterpoise_service.jobs.schemas import Job
from counterpoise_service.terminal import printable

Listener = Callable[[Job], None]


@contextmanager
def listening(progress: bool | Listener) -> Iterator[Listener]:
    """True draws a bar on standard error, if that is a terminal or a notebook."""
    if callable(progress):
        yield progress
        return
    with progress_bar(progress) as show:
        yield lambda job: show(job.progress, f"{job.kind}: {job.message}")


@contextmanager
def progress_bar(is_wanted: bool = True) -> Iterator[Callable[[float | None, str], None]]:
    """Gives a function that shows the fraction done, where that is known, and a message."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    bar = Progress(
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        disable=not (is_wanted and (console.is_terminal or console.is_jupyter)),
    )
    task = bar.add_task("", total=None)
    with bar:
        yield lambda fraction, message: bar.update(
            task,
            total=None if fraction is None else 1,
            completed=fraction,
            description=printable(message),
        )
