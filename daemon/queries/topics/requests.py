"""One query over a domain's attributes, as a request for each of its sources."""

from collections.abc import Mapping, Sequence

from sqlite_utils import Database

from formgrove.daemon.answers.attributes import QueryRequests, SkippedSource
from formgrove.daemon.answers.ready_requests import request_for
from formgrove.daemon.errors import Conflict, UserError
from formgrove.daemon.queries.sources.source_lists import list_sources
from formgrove.daemon.queries.topics.domains import domain_of
from formgrove.daemon.store.pages.features import read_form
from formgrove.daemon.store.topics.attributes import language_of_fields, read_schema
from formgrove.models.attributes.filling import CannotFill, Term, fill
from formgrove.models.attributes.schema import Schema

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
    query = _terms_of(schema, values, domain_id)
    listed = list_sources(db, domain=domain_id, cursor=cursor, limit=limit)
    ids = {term.key: term.attribute.id for term in query if term.attribute}
    answer = QueryRequests(domain_id, ids, [], [], listed.next_cursor, listed.generation)
    for source in listed.sources:
        assert source.id
        form = read_form(db, source.id)
        matched = schema.match(form.fields, language_of_fields(db, source.id))
        named = source.id, source.site, source.url
        try:
            answer.requests.append(request_for(*named, form, fill(form, matched, query)))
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


def _terms_of(schema: Schema, values: Mapping[str, Sequence[str]], domain_id: int) -> list[Term]:
    terms = [Term(key, given, schema.find(key)) for key, given in values.items()]
    keys: dict[str, str] = {}
    for term in terms:
        if not (term.attribute or term.may_be_keywords):
            if not schema.attributes:
                raise Conflict(
                    f"domain {domain_id} has no attributes yet; a rebuild looks for them"
                )
            names = ", ".join(f"{a.name} ({a.id})" for a in schema.attributes[:_ATTRIBUTES_NAMED])
            more = ", and more" * (len(schema.attributes) > _ATTRIBUTES_NAMED)
            raise UserError(
                f"domain {domain_id} has no attribute `{term.key}`; it has {names}{more}"
            )
        if (twin := keys.setdefault(term.name, term.key)) != term.key:
            raise UserError(f"`{twin}` and `{term.key}` are both {term.name}; give only one")
    return terms
