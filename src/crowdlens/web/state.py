"""The state of a running app: its open shows, its Wordle fit and its job queues."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any

from crowdlens.votes.fitting.fit import Fit
from crowdlens.votes.fitting.reuse import obtain_fit
from crowdlens.web.jobs import Job, JobQueue
from crowdlens.web.shows import OpenShow, create_sample_show
from crowdlens.wordle.fitting import FitSource
from crowdlens.wordle.schema import Mode

MAX_UPLOADS = 8


class AppState:
    """In-memory state. Each kind of job has its own queue, so that no kind blocks another."""

    def __init__(
        self,
        shows: Iterable[OpenShow],
        *,
        wordle_fit: FitSource | None,
        seed: int,
        jobs: int | None,
    ) -> None:
        self.wordle_fit, self.seed, self.jobs = wordle_fit, seed, jobs
        self._preloaded = {show.id: show for show in (*shows, create_sample_show())}
        self._uploads: dict[str, OpenShow] = {}
        self.word_queue = JobQueue(thread_count=2, cache_size=256)
        self.ranking_queue = JobQueue(thread_count=1, cache_size=32)
        self.replay_queue = JobQueue(thread_count=2, cache_size=256)
        self.forecast_queue = JobQueue(thread_count=2, cache_size=4)
        self._fit_queue = JobQueue(
            thread_count=2, cache_size=len(self._preloaded) + MAX_UPLOADS, idle_timeout=math.inf
        )

    @property
    def shows(self) -> dict[str, OpenShow]:
        """The open shows by id, uploads last."""
        return self._preloaded | self._uploads

    def add_upload(self, show: OpenShow) -> None:
        """Register ``show``, evicting the oldest upload beyond ``MAX_UPLOADS``."""
        self._uploads = dict([*self._uploads.items(), (show.id, show)][-MAX_UPLOADS:])

    def submit_fit(self, show: OpenShow) -> Job[Fit]:
        """Return the job that infers the votes of ``show``."""
        task = partial(obtain_fit, show.fit or show.contest, seed=self.seed, jobs=self.jobs)
        return self._fit_queue.submit(show.id, task)

    def get_wordle_arguments(self, mode: Mode | None) -> dict[str, Any]:
        """Return the keyword arguments shared by ``predict``, ``explain`` and ``rank``."""
        return {"fit": self.wordle_fit, "mode": mode, "seed": self.seed, "jobs": self.jobs}

    def close(self) -> None:
        """Cancel all jobs."""
        for queue in (
            self.word_queue,
            self.ranking_queue,
            self.replay_queue,
            self.forecast_queue,
            self._fit_queue,
        ):
            queue.close()
