"""The daemon as a whole: the engine, with the HTTP API and the inlets around it."""

import ipaddress
import logging
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

from formgrove.daemon.api.app import build_app
from formgrove.daemon.engine import Engine, running_engine
from formgrove.daemon.errors import UserError
from formgrove.daemon.inlets.folders import folder_loop
from formgrove.daemon.processes.connections import listen, resolve, serving_http, url_of
from formgrove.daemon.processes.loops import Loop, in_background
from formgrove.daemon.settings import Settings

logger = logging.getLogger(__name__)

_DRAIN_SECONDS = 30


@asynccontextmanager
async def serving(settings: Settings) -> AsyncIterator[tuple[Engine, str]]:
    """Give the engine and the API's URL. On leaving, requests in progress are finished first."""
    with _listen(settings) as listener:
        async with (
            running_engine(settings) as engine,
            in_background(*_inlets(engine)),
            serving_http(build_app(engine), listener, _DRAIN_SECONDS),
        ):
            url = url_of(listener)
            logger.info("serving %s at %s", settings.data, url)
            yield engine, url
            logger.info("stopping")


def _inlets(engine: Engine) -> Iterator[Loop]:
    settings = engine.settings
    if settings.watch:
        yield folder_loop(engine)
    if settings.topic or settings.features_topic or settings.changes_topic:
        from formgrove.daemon.inlets.kafka import kafka_loops  # aiokafka is slow to import.

        yield from kafka_loops(engine)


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
