"""The aiohttp application."""

import logging
from typing import Any

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from formgrove.daemon.answers.operations import Error
from formgrove.daemon.api import (
    attributes,
    catalogue,
    crawls,
    explorer,
    feedback,
    operations,
    pages,
    steering,
    upkeep,
)
from formgrove.daemon.api.bodies import Intake
from formgrove.daemon.api.guard import Access, add_protective_headers, admit
from formgrove.daemon.api.openapi import openapi_document
from formgrove.daemon.api.routing import ENGINE, Routes, json_response
from formgrove.daemon.engine import Engine
from formgrove.daemon.errors import UserError
from formgrove.models.urls import without_credentials

logger = logging.getLogger(__name__)

_CLIENT_FAULTS = (web.RequestPayloadError, HttpProcessingError, ConnectionError)
_HEADERS_OF_STATUS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "5"},
}
_PARTS = pages, catalogue, attributes, feedback, crawls, steering, upkeep, operations

routes = Routes(route for part in _PARTS for route in part.routes)


@routes.add("GET", "/openapi.json")
async def get_openapi(engine: Engine) -> dict[str, Any]:
    """This API, as an OpenAPI 3.1 document."""
    return openapi_document(routes, needs_token=bool(engine.settings.token))


_SERVED = [*routes, *explorer.routes]


def build_app(engine: Engine) -> web.Application:
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
    # A percent-encoded URL of the longest length must fit in the request line.
    app = web.Application(
        middlewares=[_errors_as_json, _guarded], handler_args={"max_line_size": 1 << 15}
    )
    app.on_response_prepare.append(add_protective_headers)
    app.on_shutdown.append(engine.changes.release_readers)
    app[ENGINE] = engine
    app[pages.INTAKE] = Intake(engine.settings.fields)
    app.add_routes(web.route(route.method, route.pattern, route.respond) for route in _SERVED)
    return app


def _is_our_fault(entry: logging.LogRecord) -> bool:
    """Whether a log entry is about the daemon's fault, and not a client's.

    A malformed request gets its cause in the answer, and needs no traceback in the log.
    """
    return not (entry.exc_info and isinstance(entry.exc_info[1], _CLIENT_FAULTS))


@web.middleware
async def _guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
    matched = request.match_info.handler
    needed: Access = next((route.access for route in _SERVED if route.respond == matched), "read")
    admit(request, needed, request.app[ENGINE].settings)
    return await handler(request)


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except UserError as error:
        response = json_response(Error(str(error)), error.http_status)
        response.headers.update(_HEADERS_OF_STATUS.get(error.http_status, {}))
        return response
    except (web.HTTPNotFound, web.HTTPMethodNotAllowed) as error:
        message = f"there is no route {request.method} {request.rel_url.raw_path!a}"
        response = json_response(Error(f"{message}; /openapi.json lists them"), error.status)
        if "Allow" in error.headers:
            response.headers["Allow"] = error.headers["Allow"]
        return response
    except _CLIENT_FAULTS as error:
        return json_response(Error(f"the request's body can't be read: {error}"), 400)
    except Exception as error:
        logger.exception("%s %s failed", request.method, request.rel_url.raw_path)
        return json_response(Error(without_credentials(f"internal error: {error!r}")), 500)
