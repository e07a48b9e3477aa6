"""The OpenAPI document, generated from the routes."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import msgspec

from formgrove.daemon.answers import Error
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


def openapi_document(routes: Sequence[Route]) -> dict[str, Any]:
    types = [Error, *(route.answer for route in routes), *(r.body for r in routes if r.body)]
    schemas, components = msgspec.json.schema_components(
        types, ref_template="#/components/schemas/{name}"
    )
    paths: dict[str, dict[str, Any]] = {}
    schema_of = dict(zip(map(id, types), schemas, strict=True))
    for route in routes:
        operation = _operation(route, schema_of[id(route.answer)], schema_of[id(Error)])
        if route.body:
            content = {"application/json": {"schema": schema_of[id(route.body)]}}
            operation["requestBody"] = {"required": True, "content": content}
        paths.setdefault(route.path, {})[route.method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "Formgrove", "version": version("formgrove")},
        "paths": paths,
        "components": {"schemas": components},
    }


def _operation(route: Route, answer: dict[str, Any], error: dict[str, Any]) -> dict[str, Any]:
    media_type = "text/plain" if route.answer is str else "application/json"
    failure = answer if route.path == "/readyz" else error
    operation = {
        "operationId": route.handler.__name__,
        "description": route.summary,
        "parameters": [
            {
                "name": parameter.name,
                "in": "path" if parameter.in_path else "query",
                "required": parameter.required,
                "schema": _schema(parameter),
            }
            for parameter in route.parameters
        ],
        "responses": {
            "200": {"description": "Done.", "content": {media_type: {"schema": answer}}},
            "default": {
                "description": "Refused, with the cause.",
                "content": {"application/json": {"schema": failure}},
            },
        },
    }
    return operation | {"requestBody": _RECORDS} if route.takes_request else operation


def _schema(parameter: Parameter) -> dict[str, Any]:
    schema = _without_null(msgspec.json.schema(parameter.type))
    has_default = not parameter.required and parameter.default is not None
    return schema | {"default": parameter.default} if has_default else schema


def _without_null(schema: dict[str, Any]) -> dict[str, Any]:
    """A query string leaves a parameter out, and has no null."""
    return next((s for s in schema.get("anyOf", []) if s != {"type": "null"}), schema)
