"""The daemon as a whole: the engine, with the HTTP API and the inlets around it."""

import asyncio
import errno
import ipaddress
import logging
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from aiohttp import web

from formgrove.daemon.api.app import build_app
from formgrove.daemon.engine import Engine, running_engine
from formgrove.daemon.errors import UserError
from formgrove.daemon.kafka import start_change_topic, start_kafka
from formgrove.daemon.settings import Settings
from formgrove.daemon.watching import start_watching

logger = logging.getLogger(__name__)

_DRAIN_SECONDS = 30


@asynccontextmanager
async def serving(settings: Settings) -> AsyncIterator[tuple[Engine, str]]:
    """Give the engine and the API's URL. On leaving, requests in progress are finished first."""
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(_listen(settings))
        engine = await stack.enter_async_context(running_engine(settings))
        if settings.watch:
            await start_watching(stack, engine)
        if settings.topic:
            await start_kafka(stack, engine)
        if settings.changes_topic:
            await start_change_topic(stack, engine, settings.changes_topic)
        runner = web.AppRunner(build_app(engine), access_log=None, shutdown_timeout=_DRAIN_SECONDS)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.SockSite(runner, listener).start()
        host, port, *_ = listener.getsockname()
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        logger.info("serving %s at %s", settings.data, url)
        yield engine, url
        logger.info("stopping")


def stop_signal() -> asyncio.Event:
    """Return an event that SIGTERM and Ctrl-C set."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


def _listen(settings: Settings) -> socket.socket:
    host, port = settings.host, settings.port
    if settings.read_token and settings.token in (None, settings.read_token):
        raise UserError("--read-token needs a --token beside it, and a different one")
    try:
        # IPv4 first, since that is where the commands look for `localhost`'s daemon.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError) as error:
        raise UserError(f"--host {host!r} is not an address: {error}") from error
    if not settings.token and not ipaddress.ip_address(address[0]).is_loopback:
        raise UserError(
            f"--host {host} lets other machines in, so it needs a token; "
            "run `openssl rand -hex 32 > token`, and give --token-file token"
        )
    try:
        return socket.create_server(address, family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise UserError(f"--host {host} is not an address of this machine") from error
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"can't be used: {error}"
        raise UserError(f"port {port} {cause}; choose another with --port") from error
