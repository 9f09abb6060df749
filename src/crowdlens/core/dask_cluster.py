"""Task execution on a Dask cluster, with a timeout for an unresponsive or empty scheduler."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress

from distributed import Client, Future, KilledWorker, wait

from crowdlens.core.errors import InputError

TIMEOUT_SECONDS = 10
"""How long the scheduler may be unresponsive, or have no worker."""

_POLL_SECONDS = 1


class _ClusterError(Exception):
    """Not an ``InputError``, which a report would treat as an unsupported analysis and omit."""


@contextmanager
def connect_client(address: str) -> Iterator[Client]:
    """Yield a client of the scheduler at ``address``. A cluster failure raises ``InputError``."""
    with _silence_logger("distributed"):
        try:
            client = Client(address, timeout=TIMEOUT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
        try:
            yield client
        except _ClusterError as error:
            raise InputError(f"The Dask scheduler at {address} {error}") from error
        finally:
            with suppress(OSError):
                client.close(timeout=_POLL_SECONDS)


def run_tasks[R](client: Client, tasks: Sequence[Callable[[], R]]) -> Iterator[R]:
    """Submit all ``tasks``, and yield their results in order."""
    _count_workers(client)
    futures = [client.submit(task, pure=False) for task in tasks]
    for future in futures:
        try:
            _wait_until_done(client, future)
            yield future.result()
        except KilledWorker as error:
            raise _ClusterError("lost every worker that ran a task. Check their memory.") from error
        except CancelledError as error:
            raise _create_stopped_error() from error


def _wait_until_done(client: Client, future: Future) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not future.done():
        try:
            with client.as_current():
                wait(future, timeout=_POLL_SECONDS)
        except TimeoutError:
            if _count_workers(client):
                deadline = time.monotonic() + TIMEOUT_SECONDS
            elif time.monotonic() > deadline:
                raise _ClusterError(
                    f"has had no workers for {TIMEOUT_SECONDS} seconds. "
                    "Start one with `dask worker ADDRESS`, or omit --cluster."
                ) from None


def _count_workers(client: Client) -> int:
    if client.status != "running" or client.scheduler is None:
        raise _create_stopped_error()
    try:
        return len(client.sync(client.scheduler.ncores, callback_timeout=TIMEOUT_SECONDS))
    except (OSError, RuntimeError, CancelledError) as error:
        raise _create_stopped_error() from error


def _create_stopped_error() -> _ClusterError:
    return _ClusterError("stopped answering. Restart it, or omit --cluster.")


@contextmanager
def _silence_logger(name: str) -> Iterator[None]:
    """Disable the logger ``name``. Dask logs a traceback for each lost connection."""
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)
