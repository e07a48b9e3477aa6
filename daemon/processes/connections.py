"""Opening a port and serving HTTP on it, while closing the connections that send no request.

aiohttp waits for a first request without end, and asyncio logs a traceback for each connection that
it can't accept.
"""

import asyncio
import errno
import logging
import resource
import socket
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, NoReturn

from aiohttp import web
from aiohttp.typedefs import Handler

from formgrove.daemon.errors import UserError
from formgrove.daemon.processes.loops import in_background

logger = logging.getLogger(__name__)

IDLE_SECONDS = 60
_WARN_EVERY_SECONDS = 60


def resolve(host: str, port: int, flags: str = "--") -> tuple[socket.AddressFamily, Any]:
    """Look up an address. `flags` is how its options' names start, for the errors."""
    try:
        # IPv4 first, since that is where the commands look for `localhost`'s daemon.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError) as error:
        raise UserError(f"{flags}host {host!r} is not an address: {error}") from error
    return family, address


def listen(family: socket.AddressFamily, address: Any, flags: str = "--") -> socket.socket:
    host, port, *_ = address
    try:
        return socket.create_server(address, family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise UserError(f"{flags}host {host} is not an address of this machine") from error
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"can't be used: {error}"
        raise UserError(f"port {port} {cause}; choose another with {flags}port") from error


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@asynccontextmanager
async def serving_http(
    app: web.Application, listener: socket.socket, drain_seconds: float
) -> AsyncIterator[None]:
    """Answer requests during the block. Those in progress then get `drain_seconds` to finish."""
    connections = _Connections()
    app.middlewares.insert(0, connections.note_request)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=drain_seconds)
    await runner.setup()
    assert runner.server
    accept = partial(connections.accept, listener, runner.server)
    try:
        async with in_background(accept, connections.close_idle):
            yield
    finally:
        listener.close()
        await runner.cleanup()


class _Connections:
    def __init__(self) -> None:
        self._idle_since: dict[asyncio.Transport, float] = {}
        """The connections with no request in progress, the longest idle first."""
        self._warned_at = -float(_WARN_EVERY_SECONDS)

    @web.middleware
    async def note_request(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        transport = request.transport
        if transport:
            self._idle_since.pop(transport, None)
        try:
            return await handler(request)
        finally:
            if transport:
                self._idle_since[transport] = time.monotonic()

    async def accept(self, listener: socket.socket, server: web.Server) -> NoReturn:
        """Accept connections. They may take half of the process's descriptors, and past that each
        new one closes the longest idle. The store and the child processes need the rest."""
        loop = asyncio.get_running_loop()
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 2
        listener.setblocking(False)
        while True:
            if 0 < most <= len(server.connections):
                await self._make_room(f"{most:,} are open")
                continue
            try:
                peer, _ = await loop.sock_accept(listener)
            except OSError as error:
                await self._make_room(str(error))
                continue
            with suppress(OSError):  # The peer has gone already.
                transport, _ = await loop.connect_accepted_socket(server, peer)
                self._idle_since[transport] = time.monotonic()

    async def close_idle(self) -> None:
        """Close the connections that have been idle too long. It is run repeatedly."""
        for transport, since in list(self._idle_since.items()):
            if transport.is_closing() or time.monotonic() - since > IDLE_SECONDS:
                del self._idle_since[transport]
                transport.abort()

    async def _make_room(self, cause: str) -> None:
        if time.monotonic() - self._warned_at >= _WARN_EVERY_SECONDS:
            self._warned_at = time.monotonic()
            logger.warning("idle connections are being closed to make room for new ones: %s", cause)
        if longest_idle := next(iter(self._idle_since), None):
            del self._idle_since[longest_idle]
            longest_idle.abort()
        await asyncio.sleep(0 if longest_idle else 0.1)
