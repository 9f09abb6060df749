"""A parallel map over local threads, local processes or a Dask cluster."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING

from crowdlens.core.errors import check_range, require_extra
from crowdlens.core.processes import ChildProcessDiedError, block_interrupts, initialize_child
from crowdlens.core.progress import ignore_progress, redirect_progress, track_progress

if TYPE_CHECKING:
    from distributed import Client


MAX_JOBS = 1024

_client: ContextVar[Client | None] = ContextVar("client", default=None)
_in_task: ContextVar[bool] = ContextVar("in_task", default=False)


def parallel_map[T, R](
    function: Callable[[T], R],
    items: Iterable[T],
    *,
    label: str,
    jobs: int | None = None,
    processes: bool = False,
) -> list[R]:
    """Return ``[function(item) for item in items]``, computed in parallel with a progress bar.

    ``function`` must be pure, and each item must carry its own seed, so that the result does not
    depend on where or how often a task runs. A nested map runs serially.

    Parameters
    ----------
    label
        The description on the progress bar.
    jobs
        The number of workers; by default one for each core.
    processes
        Use processes, for work that holds the GIL. Compiled kernels only need threads.
    """
    if jobs is not None:
        check_range("jobs", jobs, 1, MAX_JOBS)
    items = list(items)
    results = []
    with track_progress(label, len(items)) as advance:
        for result in _dispatch_tasks(function, items, jobs=jobs, processes=processes):
            results.append(result)
            advance()
    return results


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Run every parallel map in this block on the Dask scheduler at ``address``."""
    require_extra("cluster", "distributed", feature="Running on a cluster")
    from crowdlens.core.dask_cluster import connect_client

    with connect_client(address) as client, _client.set(client):
        yield


def _dispatch_tasks[T, R](
    function: Callable[[T], R], items: list[T], *, jobs: int | None, processes: bool
) -> Iterable[R]:
    if len(items) < 2 or _in_task.get():
        return map(function, items)
    # Binding the item hides it from Dask, which would look for tasks inside tuples.
    tasks = [partial(_run_task, function, item) for item in items]
    if client := _client.get():
        from crowdlens.core.dask_cluster import run_tasks

        return run_tasks(client, tasks)
    return _run_locally(tasks, jobs=jobs, processes=processes)


def _run_locally[R](
    tasks: Sequence[Callable[[], R]], *, jobs: int | None, processes: bool
) -> Iterator[R]:
    import joblib

    # An error or Ctrl-C cancels the remaining tasks, about which joblib warns.
    warnings.filterwarnings("ignore", r"\d+ tasks ", module="joblib")
    worker_count = min(jobs or joblib.cpu_count(), len(tasks))
    options = (
        {"backend": "loky", "initializer": initialize_child, "initargs": (os.getpid(),)}
        if processes
        else {"backend": "threading"}
    )
    executor = joblib.Parallel(worker_count, return_as="generator", max_nbytes=None, **options)
    try:
        with block_interrupts():
            results = executor(joblib.delayed(task)() for task in tasks)
        yield from results
    except BrokenExecutor as error:
        raise ChildProcessDiedError(
            "A worker process died, most likely for lack of memory. Try --jobs 1."
        ) from error


def _run_task[T, R](function: Callable[[T], R], item: T) -> R:
    with _in_task.set(True), redirect_progress(ignore_progress):
        return function(item)
