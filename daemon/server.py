"""The daemon as a whole: the engine, with the HTTP API and the inlets around it."""

import ipaddress
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from formgrove.daemon.api.app import build_app
from formgrove.daemon.engine import Engine, running_engine
from formgrove.daemon.errors import UserError
from formgrove.daemon.inlets.folders import start_watching
from formgrove.daemon.inlets.kafka import start_change_topic, start_kafka
from formgrove.daemon.processes.connections import serving_http
from formgrove.daemon.processes.listening import listen, resolve, url_of
from formgrove.daemon.settings import Settings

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
        if settings.topic or settings.features_topic:
            await start_kafka(stack, engine)
        if settings.changes_topic:
            await start_change_topic(stack, engine, settings.changes_topic)
        await stack.enter_async_context(serving_http(build_app(engine), listener, _DRAIN_SECONDS))
        url = url_of(listener)
        logger.info("serving %s at %s", settings.data, url)
        yield engine, url
        logger.info("stopping")


def _listen(settings: Settings) -> socket.socket:
    """Open the API's port. An address that other machines can reach needs a token."""
    host = settings.host
    if settings.read_token and settings.token in (None, settings.read_token):
        raise UserError("--read-token needs a --token beside it, and a different one")
    family, address = resolve(host, settings.port)
    if not settings.token and not ipaddress.ip_address(address[0]).is_loopback:
        raise UserError(
            f"--host {host} lets other machines in, so it needs a token; "
            "run `openssl rand -hex 32 > token`, and give --token-file token"
        )
    return listen(family, address)
