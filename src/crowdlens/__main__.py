"""The ``crowdlens`` executable: process-wide settings, around the command line.

Only the standard library is imported before SIGINT is handled.
"""

import gc
import io
import os
import signal
import sys
import threading
from typing import Any, NoReturn

_INTERRUPTED_STATUS = 130
_RETRY_SECONDS = 0.05


def main() -> NoReturn:
    """Run the command in ``sys.argv``, and exit with its status."""
    interrupted = _watch_interrupts()
    try:
        _configure_process()
        from crowdlens.cli import run

        status = run()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    except BaseException:
        # A library may wrap the KeyboardInterrupt, as numpy does in an ImportError.
        if not interrupted.is_set():
            raise
    if interrupted.is_set():
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        status = _INTERRUPTED_STATUS
    gc.freeze()
    sys.exit(status)


def _watch_interrupts() -> threading.Event:
    """Return an event that SIGINT sets before it raises ``KeyboardInterrupt``."""
    interrupted = threading.Event()

    def handle_signal(*_: object) -> NoReturn:
        interrupted.set()
        raise KeyboardInterrupt

    def handle_unraisable(unraisable: Any) -> None:
        # An exception cannot leave a finalizer or an LLVM callback, so the signal is sent again.
        if unraisable.exc_type is KeyboardInterrupt:
            threading.Timer(_RETRY_SECONDS, signal.raise_signal, [signal.SIGINT]).start()
        elif not interrupted.is_set():
            sys.__unraisablehook__(unraisable)

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, handle_signal)
        sys.unraisablehook = handle_unraisable
    return interrupted


def _configure_process() -> None:
    # Our matrices are small and --jobs owns the cores, so BLAS threads would only compete.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage. Collecting it, and again at exit, costs a tenth.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


if __name__ == "__main__":
    main()
