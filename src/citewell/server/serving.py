"""Opens the port and runs the server."""

import gc
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from typing import NamedTuple

import uvicorn

from citewell.errors import CitewellError
from citewell.jobs.workspaces import Workspaces
from citewell.server.access import Access
from citewell.server.app import create_app
from citewell.server.logs import log_as_json
from citewell.server.metrics import Metrics
from citewell.server.work import Desk

_GRACE_S = 10


class Listener(NamedTuple):
    socket: socket.socket
    access: Access

    @property
    def url(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "": "127.0.0.1", "::": "::1"}.get(self.access.host, self.access.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.socket.getsockname()[1]}"


def listen(workspaces: Workspaces, host: str, port: int) -> Listener:
    access = Access.of(workspaces.settings, host := host.strip("[] "), workspaces.callers.exist())
    try:
        bound = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, UnicodeError) as exc:
        cause = (getattr(exc, "strerror", None) or "no such address").partition(" (")[0]
        raise CitewellError(f"Cannot listen on {host}, port {port} ({cause}). Give another --port or --host.") from exc
    # Otherwise each reply on a kept connection waits 40 ms for the client's acknowledgement.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return Listener(bound, access)


def serve(workspaces: Workspaces, listener: Listener, announce: Callable[[str], None]) -> None:
    """Returns after Ctrl-C."""

    def waits_for_services() -> bool:
        services = workspaces.own.engine.services
        return bool(services.validator or services.web)

    log_as_json()
    workspaces.start()
    with closing(Desk(waits_for_services)) as desk:
        app = create_app(workspaces, desk, listener.access)
        app.state.metrics = Metrics(workspaces, desk)
        config = uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=_GRACE_S)
        _keep_responsive()
        announce(listener.url)
        # Uvicorn stops in order and then raises the signal again. As Ctrl-C, it lets the jobs be put back.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener.socket])


def _keep_responsive() -> None:
    """A quick request waits for the interpreter several times, behind busy threads and behind the collector."""
    sys.setswitchinterval(0.0005)
    gc.freeze()
