"""A domain's attributes, with how many of its sources have each."""

from sqlite_utils import Database

from formgrove.daemon.answers.attributes import AttributeList, AttributeSummary
from formgrove.daemon.queries.topics.domains import domain_of
from formgrove.daemon.store.pages.features import read_form
from formgrove.daemon.store.state import read_state
from formgrove.daemon.store.topics.attributes import language_of_fields, read_schema, read_weights

_MOST_NEWCOMERS_READ = 500


def domain_attributes(db: Database, domain_id: int) -> AttributeList:
    """List the attributes. Sources that came or went since the rebuild are counted as they are."""
    state, domain_id = read_state(db), domain_of(db, domain_id)
    schema, weights = read_schema(db, domain_id), read_weights(db, domain_id)
    query = "SELECT source_id FROM assignments WHERE domain_set = ? AND domain_id = ?"
    members = {source_id for (source_id,) in db.execute(query, [state.domain_set, domain_id])}
    counts = {
        a.id: sum(weights[i] for i in members.intersection(a.sources)) for a in schema.attributes
    }
    newcomers = sorted(members - weights.keys()) if schema.attributes else []
    sample = newcomers[:: 1 + (len(newcomers) - 1) // _MOST_NEWCOMERS_READ or 1]
    for source_id in sample:
        fields = read_form(db, source_id).fields
        for attribute in schema.match(fields, language_of_fields(db, source_id)).values():
            counts[attribute.id] += len(newcomers) / len(sample)
    summaries = [
        AttributeSummary(a.id, a.name, count, a.labels, a.values, a.types)
        for a in schema.attributes
        if (count := min(round(counts[a.id]), len(members)))
    ]
    summaries.sort(key=lambda summary: -summary.sources)
    estimated = len(sample) < len(newcomers) or not all(weights.values())
    return AttributeList(domain_id, summaries, estimated, state.generation)
