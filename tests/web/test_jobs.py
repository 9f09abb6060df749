import asyncio
from threading import Event

import pytest

from crowdlens.core.progress import track_progress
from crowdlens.web import jobs
from crowdlens.web.jobs import JobCancelledError, JobPendingError, JobQueue, QueueFullError


def test_a_job_runs_once_and_only_recent_results_are_cached():
    queue, calls = JobQueue(thread_count=1, cache_size=2), []
    for key in "aabcdda":
        queue.submit(key, lambda key=key: calls.append(key)).future.result()
    assert "".join(calls) == "abcda"


def test_a_crashed_job_is_not_cached():
    queue = JobQueue(thread_count=1, cache_size=2)
    assert queue.submit("a", lambda: 1 / 0).future.exception()
    assert queue.submit("a", lambda: 1).future.result() == 1


def test_an_idle_job_is_cancelled_and_the_queue_is_bounded(monkeypatch):
    monkeypatch.setattr(jobs, "MAX_PENDING_JOBS", 1)
    queue, release = JobQueue(thread_count=1, cache_size=2, idle_timeout=-1), Event()

    def wait_for_release():
        with track_progress("Working", 1) as advance:
            release.wait(60)
            advance()

    job = queue.submit("a", wait_for_release)
    with pytest.raises(QueueFullError):
        queue.submit("b", wait_for_release)
    with pytest.raises(JobPendingError):
        asyncio.run(job.get_result(0.01))
    release.set()
    assert isinstance(job.future.exception(), JobCancelledError)
    assert queue.submit("a", lambda: 1).future.result() == 1
