"""Running the app on the loopback interface."""

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Thread

import uvicorn
from fastapi import FastAPI

from crowdlens.core.errors import InputError, check_range
from crowdlens.web.middleware import LOOPBACK_ADDRESS


def serve(app: FastAPI, *, port: int = 8000, ready: Callable[[str], object] = print) -> None:
    """Serve ``app`` until interrupted, calling ``ready`` with its URL. Port 0 picks a free port."""
    with _bind_server(app, port) as (server, listener, url):
        ready(url)
        server.run([listener])


@contextmanager
def serving(app: FastAPI, *, port: int = 0) -> Iterator[str]:
    """Serve ``app`` on a background thread within a ``with`` block, and yield its URL."""
    with _bind_server(app, port) as (server, listener, url):
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def _bind_server(app: FastAPI, port: int) -> Iterator[tuple[uvicorn.Server, socket.socket, str]]:
    check_range("port", port, 0, 65535)
    try:
        listener = socket.create_server((LOOPBACK_ADDRESS, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"Port {port} cannot be used: {cause}. Choose another --port.") from error
    # Accepted sockets inherit TCP_NODELAY. Without it, each response waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app, log_level="warning", proxy_headers=False, ws="none", timeout_graceful_shutdown=2
    )
    with listener:
        yield (
            uvicorn.Server(config),
            listener,
            f"http://{LOOPBACK_ADDRESS}:{listener.getsockname()[1]}",
        )
