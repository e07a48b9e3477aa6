"""The daemon as a whole: the engine, with the HTTP API and the inlets around it."""

import asyncio
import errno
import logging
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from aiohttp import web

from formgrove.daemon.api.app import build_app
from formgrove.daemon.engine import Engine, running_engine
from formgrove.daemon.errors import UserError
from formgrove.daemon.kafka import start_kafka
from formgrove.daemon.settings import Settings

logger = logging.getLogger(__name__)

_DRAIN_SECONDS = 30


@asynccontextmanager
async def serving(settings: Settings) -> AsyncIterator[tuple[Engine, str]]:
    """Give the engine and the API's URL. On leaving, requests in progress are finished first."""
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(_listen(settings.port))
        engine = await stack.enter_async_context(running_engine(settings))
        if settings.kafka:
            await start_kafka(stack, engine)
        runner = web.AppRunner(build_app(engine), access_log=None, shutdown_timeout=_DRAIN_SECONDS)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.SockSite(runner, listener).start()
        url = "http://{}:{}".format(*listener.getsockname())
        logger.info("serving %s at %s", settings.data, url)
        yield engine, url
        logger.info("stopping")


def stop_signal() -> asyncio.Event:
    """Return an event that SIGTERM and Ctrl-C set."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port), backlog=1024)
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"can't be used: {error}"
        raise UserError(f"port {port} {cause}; choose another with --port") from error
