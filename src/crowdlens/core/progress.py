"""Progress reporting, to a terminal progress bar or a callback."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

type ProgressCallback = Callable[[str, int, int | None], None]
"""Called with the label, the number of completed steps, and the total if it is known."""

BAR_DELAY_SECONDS = 2.0

_callback: ContextVar[ProgressCallback | None] = ContextVar("progress_callback", default=None)


@contextmanager
def redirect_progress(callback: ProgressCallback) -> Iterator[None]:
    """Send all progress in this block to ``callback`` instead of the terminal."""
    with _callback.set(callback):
        yield


def ignore_progress(label: str, completed_count: int, total: int | None) -> None:
    """Discard a progress update."""


@contextmanager
def track_progress(label: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each of the ``total`` steps of the task ``label``."""
    callback = _callback.get()
    if callback is None:
        with show_progress_bar(), track_progress(label, total) as advance:
            yield advance
        return

    completed_count = 0

    def advance_step() -> None:
        nonlocal completed_count
        completed_count += 1
        callback(label, completed_count, total)

    callback(label, completed_count, total)
    yield advance_step


@contextmanager
def show_progress_bar() -> Iterator[None]:
    """Show the latest task of this block on stderr, after ``BAR_DELAY_SECONDS``."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not (console.is_terminal or console.is_jupyter),
    )
    task = bar.add_task("Working", total=None)

    def update_bar(label: str, completed_count: int, total: int | None) -> None:
        bar.tasks[0].total, bar.tasks[0].finished_time = total, None
        bar.update(task, description=label, completed=completed_count)

    timer = threading.Timer(BAR_DELAY_SECONDS, bar.start)
    timer.start()
    try:
        with redirect_progress(update_bar):
            yield
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            bar.stop()
