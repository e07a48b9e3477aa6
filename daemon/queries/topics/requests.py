"""One query over a domain's attributes, as a request for each of its sources."""

from collections.abc import Mapping, Sequence

from sqlite_utils import Database

from formgrove.daemon.answers.attributes import QueryRequests, SkippedSource, SourceRequest
from formgrove.daemon.errors import Conflict, UserError
from formgrove.daemon.queries.sources.source_lists import list_sources
from formgrove.daemon.queries.topics.domains import domain_of
from formgrove.daemon.store.pages.features import read_form
from formgrove.daemon.store.topics.attributes import language_of_fields, read_schema
from formgrove.models.attributes.filling import CannotFill, Filling, fill
from formgrove.models.attributes.schema import Attribute, Schema
from formgrove.models.forms.form import Form
from formgrove.models.forms.requests import request_of

_MOST_VALUES = 50
_LONGEST_TEXT = 1000
_ATTRIBUTES_NAMED = 40


def domain_requests(
    db: Database,
    domain_id: int,
    values: Mapping[str, Sequence[str]],
    *,
    cursor: str | None = None,
    limit: int = 100,
) -> QueryRequests:
    """Answer for the next `limit` sources. `values` has a list for each attribute's key."""
    domain_id = domain_of(db, domain_id)
    _check(values)
    schema = read_schema(db, domain_id)
    found = _attributes_by_key(schema, [*values], domain_id)
    query = [(found[key], values[key]) for key in values]
    listed = list_sources(db, domain=domain_id, cursor=cursor, limit=limit)
    ids = {key: attribute.id for key, attribute in found.items()}
    answer = QueryRequests(domain_id, ids, [], [], listed.next_cursor, listed.generation)
    for source in listed.sources:
        assert source.id
        form = read_form(db, source.id)
        matched = schema.match(form.fields, language_of_fields(db, source.id))
        named = source.id, source.site, source.url
        try:
            answer.requests.append(_request_for(*named, form, fill(form, matched, query)))
        except CannotFill as why:
            answer.skipped.append(SkippedSource(*named, why.obstacle, str(why)))
    return answer


def _check(values: Mapping[str, Sequence[str]]) -> None:
    if not values:
        raise UserError('the query is empty; give values, as in {"values": {"author": "Austen"}}')
    if sum(map(len, values.values())) > _MOST_VALUES:
        raise UserError(f"the query is over the limit of {_MOST_VALUES} values")
    for key, given in values.items():
        if max(map(len, (key, *given))) > _LONGEST_TEXT:
            raise UserError(f"a key or value is over the limit of {_LONGEST_TEXT:,} characters")
        if not given or not all(map(str.strip, given)):
            raise UserError(f"`{key}` has no value; leave it out instead")


def _attributes_by_key(schema: Schema, keys: Sequence[str], domain_id: int) -> dict[str, Attribute]:
    if not schema.attributes:
        raise Conflict(f"domain {domain_id} has no attributes yet; a rebuild looks for them")
    found: dict[str, Attribute] = {}
    for key in keys:
        if not (attribute := schema.find(key)):
            names = ", ".join(f"{a.name} ({a.id})" for a in schema.attributes[:_ATTRIBUTES_NAMED])
            more = ", and more" * (len(schema.attributes) > _ATTRIBUTES_NAMED)
            raise UserError(f"domain {domain_id} has no attribute `{key}`; it has {names}{more}")
        if twin := next((other for other in found if found[other] is attribute), None):
            raise UserError(f"`{twin}` and `{key}` are both {attribute.name}; give only one")
        found[key] = attribute
    return found


def _request_for(source: int, site: str, page: str, form: Form, filling: Filling) -> SourceRequest:
    request = request_of(form, filling.values)
    assert form.access
    return SourceRequest(
        *(source, site, request.method, request.url, request.parameters),
        enctype=form.enctype,
        charset=form.charset,
        access=form.access,
        page=page,
        refresh=[field.name for field in form.fields if field.role == "state"],
        notes=filling.notes,
    )
