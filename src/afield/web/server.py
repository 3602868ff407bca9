"""Listening on an address, with one process or several."""

import multiprocessing
import os
import signal
import socket
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from afield.errors import AfieldError
from afield.runtime import progress
from afield.web.access import Access, is_loopback
from afield.web.app import make_app
from afield.web.editions import Edition, Shelf

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = [
    ("Content-Security-Policy", _POLICY),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
]
_BACKLOG = 2048
_GRACE_SECONDS = 2
_WORKER_SILENCE_SECONDS = 120


def run(path: Path, host: str, port: int, workers: int, token: str | None) -> None:
    """Serve until stopped. A caller who connects before the model is warm waits for it."""
    with listening(host, port) as listener:
        address, port = listener.getsockname()[:2]
        access = Access(is_loopback(address), token)
        if workers == 1:
            app = make_app(Shelf(path), access)
            _announce(address, port, access)
            uvicorn.Server(configured(app)).run([listener])
            return
        # This process copies and checks each new file, and the workers all map that one copy.
        with tempfile.TemporaryDirectory(prefix="afield-") as folder:
            shared = Path(folder) / "model"
            with Shelf(path, partial(Edition.of_copy, keep=shared)).watched():
                _announce(address, port, access)
                config = configured(partial(_worker, shared, access), factory=True, workers=workers)
                Multiprocess(config, sockets=[listener]).run()


def listening(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise AfieldError(
            f"Cannot listen on {host}, port {port}: {cause}. "
            "Choose another --port (0 takes any that is free) or --host."
        ) from error


def configured(app: Callable[..., Any], **options: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        log_level="error",
        access_log=False,  # Addresses hold users' ids and what people search for.
        server_header=False,
        proxy_headers=False,
        ws="none",
        headers=_HEADERS,
        backlog=_BACKLOG,
        timeout_graceful_shutdown=_GRACE_SECONDS,
        timeout_worker_healthcheck=_WORKER_SILENCE_SECONDS,
        **options,
    )


def _worker(shared: Path, access: Access) -> FastAPI:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    return make_app(Shelf(shared, Edition.load), access)


def _end_with_parent() -> None:
    """A worker whose parent was killed would otherwise hold the port for good."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _announce(address: str, port: int, access: Access) -> None:
    url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
    if access.token:
        progress.note("Requests that name a stored user need the token.")
    elif not access.loopback:
        progress.note("Stored users are out of reach, since no token is set (AFIELD_TOKEN).")
    progress.note(f"Serving on {url} (the API is described at /docs). Ctrl-C stops it.")
