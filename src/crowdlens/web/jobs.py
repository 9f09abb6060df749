"""Background jobs that are shared by equal requests, cached, and report their progress."""

import asyncio
import math
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock

from pydantic import BaseModel, Field

from crowdlens.core.errors import InputError
from crowdlens.core.progress import redirect_progress

MAX_PENDING_JOBS = 100
IDLE_TIMEOUT_SECONDS = 5.0


class Progress(BaseModel):
    """How far unfinished work has come. Repeat the request until it is answered."""

    label: str = Field(default="Waiting for other work", description="The step under way.")
    done: int = Field(default=0, description="How many of its parts are done.")
    total: int | None = Field(default=None, description="How many it has, if that is known.")


class JobPendingError(Exception):
    """The job did not finish within the request's timeout."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress


class QueueFullError(Exception):
    """The queue already holds ``MAX_PENDING_JOBS`` unfinished jobs."""


class JobCancelledError(Exception):
    """Raised in a cancelled job's thread, at its next progress report."""


class Job[T]:
    """One call of ``function`` on a thread of ``executor``.

    The job cancels itself once no client has awaited it for ``idle_timeout`` seconds.
    Cancellation is cooperative: it takes effect at the function's next progress report.
    """

    def __init__(
        self, executor: ThreadPoolExecutor, function: Callable[[], T], idle_timeout: float
    ) -> None:
        self.progress = Progress()
        self._idle_timeout = idle_timeout
        self._waiter_count = 0
        self._deadline = math.inf
        self._is_cancelled = False
        self.future: Future[T] = executor.submit(self._run_function, function)

    @property
    def is_retryable(self) -> bool:
        """Whether the job was cancelled or crashed. An ``InputError`` would recur, so is cached."""
        error = self.future.exception() if self.future.done() else None
        return self._is_cancelled or not isinstance(error, InputError | None)

    def cancel(self) -> None:
        """Request cancellation."""
        self._is_cancelled = True

    async def get_result(self, timeout: float | None) -> T:
        """Await the result, or raise ``JobPendingError`` after ``timeout`` seconds if given."""
        waiter = asyncio.wrap_future(self.future)
        # Errors are read from ``self.future``, so asyncio must not log them as never retrieved.
        waiter.add_done_callback(lambda future: future.cancelled() or future.exception())
        self._waiter_count += 1
        try:
            await asyncio.wait([waiter], timeout=timeout)
        finally:
            self._deadline = time.monotonic() + self._idle_timeout
            self._waiter_count -= 1
        if not self.future.done():
            raise JobPendingError(self.progress)
        return self.future.result()

    def _run_function(self, function: Callable[[], T]) -> T:
        self._update_progress("Working", 0, None)
        with redirect_progress(self._update_progress):
            return function()

    def _update_progress(self, label: str, done: int, total: int | None) -> None:
        if not self._waiter_count and time.monotonic() > self._deadline:
            self.cancel()
        if self._is_cancelled:
            raise JobCancelledError
        self.progress = Progress(label=label, done=done, total=total)


class JobQueue:
    """A thread pool for one kind of job, with an LRU cache of ``cache_size`` finished jobs."""

    def __init__(
        self, *, thread_count: int, cache_size: int, idle_timeout: float = IDLE_TIMEOUT_SECONDS
    ) -> None:
        self._executor = ThreadPoolExecutor(thread_count)
        self._cache_size = cache_size
        self._idle_timeout = idle_timeout
        self._jobs: OrderedDict[Hashable, Job] = OrderedDict()
        self._lock = Lock()

    def submit[T](self, key: Hashable, function: Callable[[], T]) -> Job[T]:
        """Return the job cached under ``key``; start ``function`` if it is absent or retryable."""
        with self._lock:
            finished_keys = [other for other, job in self._jobs.items() if job.future.done()]
            if key not in self._jobs or self._jobs[key].is_retryable:
                if len(self._jobs) - len(finished_keys) >= MAX_PENDING_JOBS:
                    raise QueueFullError
                self._jobs[key] = Job(self._executor, function, self._idle_timeout)
            self._jobs.move_to_end(key)
            for evicted_key in set(finished_keys[: -self._cache_size]) - {key}:
                del self._jobs[evicted_key]
            return self._jobs[key]

    def close(self) -> None:
        """Cancel all queued and running jobs, without waiting for them."""
        for job in self._jobs.values():
            job.cancel()
        self._executor.shutdown(wait=False, cancel_futures=True)
