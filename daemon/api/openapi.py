"""The OpenAPI document, generated from the routes."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import msgspec

from formgrove.daemon.answers.assignments import Results
from formgrove.daemon.answers.changes import ChangeList, SourceChangeList
from formgrove.daemon.answers.operations import Error
from formgrove.daemon.api.routing import Parameter, Route

_RECORD = {
    "type": "object",
    "required": ["url", "html"],
    "properties": {
        "url": {"type": "string", "examples": ["https://example.org/search"]},
        "html": {"type": "string"},
        "fetched_at": {"type": ["string", "number"]},
        "status": {"type": "integer"},
        "backlinks": {"type": "array", "items": {"type": "string"}},
        "redirected_from": {"type": "array", "items": {"type": "string"}},
        "searchable": {"type": "boolean"},
    },
}
_RECORDS = {
    "required": True,
    "content": {
        "application/json": {"schema": {"anyOf": [_RECORD, {"type": "array", "items": _RECORD}]}},
        "application/x-ndjson": {"schema": {"type": "string"}},
    },
}

_TOKEN = {
    "type": "http",
    "scheme": "bearer",
    "description": "Needed if the daemon was started with one. "
    "The read-only token is good for every GET, and for `POST /v1/classify`.",
}
_MEANING_OF_STATUS = {
    400: "A parameter or the body can't be used.",
    401: "The daemon has a token, and the request has none or a wrong one.",
    403: "The request comes from another origin or names another host, or its token is read-only.",
    404: "What the request names is not in the store.",
    408: "The body came too slowly.",
    409: "The edit conflicts with what the store holds.",
    410: "The cursor is too old, or is from another store. Read again with none.",
    413: "The request is past a limit, which the error names.",
    429: "The daemon is busy, and stored nothing. Send the request again.",
    500: "A fault in Formgrove.",
    503: "The daemon can't do this now. It is safe to try again.",
}
_RETRY_AFTER = {"description": "Seconds to wait.", "required": True, "schema": {"type": "integer"}}
_NOT_READY = ("/readyz", 503)


def openapi_document(routes: Sequence[Route], needs_token: bool = False) -> dict[str, Any]:
    types = [Error, *(route.answer for route in routes), *(r.body for r in routes if r.body)]
    schemas, components = msgspec.json.schema_components(
        types, ref_template="#/components/schemas/{name}"
    )
    schema_of = dict(zip(types, schemas, strict=True))
    paths: dict[str, dict[str, Any]] = {}
    for route in routes:
        operation = _operation(route, schema_of[route.answer], schema_of[Error])
        if needs_token:
            operation["security"] = [{"token": []}, *[{}] * (route.access == "open")]
        if route.body:
            operation["requestBody"] = {"required": True, **_content(schema_of[route.body])}
        paths.setdefault(route.path, {})[route.method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "Formgrove", "version": version("formgrove")},
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"token": _TOKEN}},
    }


def _operation(route: Route, answer: dict[str, Any], error: dict[str, Any]) -> dict[str, Any]:
    media_type = "text/plain" if route.answer is str else "application/json"
    responses = {"200": {"description": "Done.", **_content(answer, media_type)}}
    for status in _refusals(route):
        schema = answer if (route.path, status) == _NOT_READY else error
        responses[str(status)] = {"description": _MEANING_OF_STATUS[status], **_content(schema)}
    if "429" in responses:
        responses["429"]["headers"] = {"Retry-After": _RETRY_AFTER}
    operation = {
        "operationId": route.handler.__name__,
        "description": " ".join((route.handler.__doc__ or "").split()),
        "parameters": [_parameter(parameter) for parameter in route.parameters],
        "responses": responses,
    }
    return operation | {"requestBody": _RECORDS} if _takes_records(route) else operation


def _takes_records(route: Route) -> bool:
    return route.takes_request and route.answer is Results


def _refusals(route: Route) -> list[int]:
    has_body = bool(route.body) or _takes_records(route)
    applies = {
        400: has_body or bool(route.parameters),
        401: route.access != "open",
        404: bool(route.body or route.parameters),
        408: has_body,
        409: route.access == "write" and not _takes_records(route),
        410: route.answer in (ChangeList, SourceChangeList),
        413: has_body,
        429: _takes_records(route),
    }
    return [status for status in _MEANING_OF_STATUS if applies.get(status, True)]


def _content(schema: dict[str, Any], media_type: str = "application/json") -> dict[str, Any]:
    return {"content": {media_type: {"schema": schema}}}


def _parameter(parameter: Parameter) -> dict[str, Any]:
    schema = msgspec.json.schema(parameter.type)
    # Null is dropped, since a query string just leaves the parameter out.
    schema = next((s for s in schema.get("anyOf", []) if s != {"type": "null"}), schema)
    if not parameter.required and parameter.default is not None:
        schema["default"] = parameter.default
    place = "path" if parameter.in_path else "query"
    return {"name": parameter.name, "in": place, "required": parameter.required, "schema": schema}
