"""Child processes that never outlive their parent, and calls that may abort a process."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager
from functools import cache, partial
from pkgutil import resolve_name
from typing import Any

_POLL_SECONDS = 0.2
_IDLE_TIMEOUT_SECONDS = 30


class ChildProcessDiedError(ChildProcessError):
    """A child process was killed or aborted before it returned a result."""


def initialize_child(parent_pid: int) -> None:
    """Ignore SIGINT, which the parent handles, and exit as soon as ``parent_pid`` has exited."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_when_orphaned() -> None:
        while os.getppid() == parent_pid:
            time.sleep(_POLL_SECONDS)
        os._exit(1)

    if os.name == "posix":  # On Windows, getppid does not change when the parent exits.
        threading.Thread(target=exit_when_orphaned, daemon=True).start()


@contextmanager
def block_interrupts() -> Iterator[None]:
    """Block SIGINT in this thread. A child started here cannot be interrupted at start-up."""
    if os.name != "posix":
        yield
        return
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


def call_isolated(function_name: str, *args: Any, **kwargs: Any) -> Any:
    """Call ``module:function`` in a child process, which later calls reuse.

    Raises ``ChildProcessDiedError`` if native code aborts that process.
    """
    try:
        with block_interrupts():
            future = _get_executor().submit(_call_by_name, function_name, args, kwargs)
        return future.result()
    except BrokenExecutor as error:
        _get_executor.cache_clear()
        raise ChildProcessDiedError(f"The process that ran {function_name} died.") from error


@cache
def _get_executor() -> Executor:
    from joblib.externals.loky import ProcessPoolExecutor

    initializer = partial(_initialize_silent_child, os.getpid())
    return ProcessPoolExecutor(1, timeout=_IDLE_TIMEOUT_SECONDS, initializer=initializer)


def _initialize_silent_child(parent_pid: int) -> None:
    """Also discard stdout and stderr, to which an abort prints a native stack trace."""
    initialize_child(parent_pid)
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _call_by_name(function_name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return resolve_name(function_name)(*args, **kwargs)
