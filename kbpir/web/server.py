"""The listening socket and the processes behind it."""

import gc
import logging
import os
import socket
from contextlib import suppress
from functools import partial
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from kbpir.errors import InputError
from kbpir.web.app import create_app
from kbpir.web.settings import MAX_CONNECTIONS, Settings

log = logging.getLogger("kbpir")

_SECONDS_TO_FINISH = 5


def serve(settings: Settings, host: str, port: int, jobs: int) -> None:
    # Made here even for workers, so that a wrong index or option is one line and not a crash in each.
    app = _settled_app(settings)
    config = uvicorn.Config(
        partial(_settled_app, settings) if jobs > 1 else app,
        factory=jobs > 1,
        workers=jobs,
        ws="none",
        log_level="warning",
        # A GET's address holds the user's text.
        access_log=False,
        limit_concurrency=MAX_CONNECTIONS,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        _announce(*listener.getsockname()[:2])
        if jobs > 1:
            del app
            Multiprocess(config, sockets=[listener]).run()
        else:
            uvicorn.Server(config).run([listener])


def _settled_app(settings: Settings) -> FastAPI:
    app = create_app(settings)
    # Otherwise every full collection walks all the imported modules, which shows in the slowest answers.
    gc.freeze()
    return app


def _listen(host: str, port: int) -> socket.socket:
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError):
        raise InputError(f"--host {host}: no such address") from None
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"can't listen on {host} port {port}: {cause}; see --host and --port") from None
    # Connections inherit this. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _announce(host: str, port: int) -> None:
    log.info("Serving on http://%s:%d (Ctrl-C stops)", f"[{host}]" if ":" in host else host, port)
    if not ip_address(host).is_loopback:
        log.warning("There is no login: whoever can reach this address can read the KB")
