"""Routes for a domain's attributes, and for queries over them."""

from typing import TypeAlias

from formgrove.daemon.answers.attributes import AttributeList, QueryRequests
from formgrove.daemon.api.routing import Id, Limit, Routes
from formgrove.daemon.engine import Engine
from formgrove.daemon.errors import UserError
from formgrove.daemon.queries.topics.attributes import domain_attributes
from formgrove.daemon.queries.topics.requests import domain_requests

Scalar: TypeAlias = str | bool | int | float
Value: TypeAlias = Scalar | list[Scalar]

routes = Routes()


@routes.add("GET", "/v1/domains/{id}/fields")
async def list_domain_fields(engine: Engine, id: Id) -> AttributeList:
    """A domain's attributes, each with its labels, its count of sources and its common values."""
    return await engine.store.read(domain_attributes, id)


@routes.add("POST", "/v1/domains/{id}/queries", access="read")
async def query_domain(
    engine: Engine,
    id: Id,
    body: dict[str, Value | dict[str, Value]],
    cursor: str | None = None,
    limit: Limit = 100,
) -> QueryRequests:
    """Each source's request for a query such as `{"values": {"author": "Austen"}}`, or why it has
    none, paged by cursor. A key is an attribute's id, name or label. Nothing is sent or stored."""
    given = body["values"] if [*body] == ["values"] and isinstance(body["values"], dict) else body
    values = {}
    for key, value in given.items():
        if isinstance(value, dict):
            raise UserError(
                'the body must be {"values": {KEY: VALUE}} or {KEY: VALUE}, with no other objects; '
                "`cursor` and `limit` go in the URL"
            )
        values[key] = [*map(_text_of, value if isinstance(value, list) else [value])]
    return await engine.store.read(domain_requests, id, values, cursor=cursor, limit=limit)


def _text_of(value: Scalar) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
