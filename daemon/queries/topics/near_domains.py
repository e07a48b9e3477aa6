"""The domains that are nearest to a stored source."""

import json

from sqlite_utils import Database

from formgrove.daemon.answers.sources import NearDomain, SourceSummary
from formgrove.daemon.assign.evidence import evidence_for_domains
from formgrove.daemon.assign.stored_models import StoredModels
from formgrove.daemon.store.state import read_state

_NEAREST = 3
_LABEL = """SELECT coalesce((SELECT name FROM shown_names WHERE domain_id = :id),
    (SELECT label FROM domains WHERE domain_set = :set AND id = :id), 'domain ' || :id)"""
_STORED = """SELECT value FROM json_each(?)
    WHERE (SELECT pages FROM sources WHERE sources.id = value) AND value != ?"""


def nearest_domains(db: Database, models: StoredModels, source: SourceSummary) -> list[NearDomain]:
    domain_set = read_state(db).domain_set
    if not (domain_set and source.id):
        return []
    found = evidence_for_domains(db, models, domain_set, source.id, _NEAREST, source.domain)
    return [
        NearDomain(
            domain_id,
            db.execute(_LABEL, {"id": domain_id, "set": domain_set}).fetchone()[0],
            match.score,
            json.loads(match.terms),
            [member for (member,) in db.execute(_STORED, [match.members, source.id])],
            None if match.domain_id == domain_id else match.domain_id,
        )
        for domain_id, match in found
    ]
