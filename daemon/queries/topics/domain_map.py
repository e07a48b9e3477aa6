"""Which domains are near which."""

import functools
import json

import numpy as np
from sqlite_utils import Database

from formgrove.daemon.answers.domains import DomainMap, MappedDomain, Neighbour
from formgrove.daemon.queries.topics.domains import list_domains
from formgrove.daemon.store.state import read_state
from formgrove.models.arrays import Floats
from formgrove.models.domains import DomainModel
from formgrove.models.domains.layout import lay_out
from formgrove.models.meaning.vectors import unit

_NEIGHBOURS = 5


def domain_map(db: Database) -> DomainMap:
    listed, domain_set = list_domains(db), read_state(db).domain_set
    if not listed.domains or domain_set is None:
        return DomainMap([], listed.unassigned, listed.generation)
    query = "SELECT model, domain_ids FROM domain_sets WHERE id = ?"
    [(model, model_ids)] = db.execute(query, [domain_set])
    merged = dict(db.execute("SELECT domain_id, final_id FROM merges"))
    parts: dict[int, list[int]] = {i: [] for i in sorted(d.id for d in listed.domains)}
    for row, domain_id in enumerate(json.loads(model_ids)):
        parts.get(merged.get(domain_id, domain_id), []).append(row)
    ids = list(parts)
    similarities, positions = _geometry(model, tuple(map(tuple, parts.values())))
    rows = {domain_id: row for row, domain_id in enumerate(ids)}
    domains = []
    for domain in listed.domains:
        row = rows[domain.id]
        nearest = np.argsort(-similarities[row], kind="stable")[: _NEIGHBOURS + 1]
        others = [other for other in nearest if other != row and similarities[row, other] > 0]
        near = [Neighbour(ids[o], float(similarities[row, o])) for o in others[:_NEIGHBOURS]]
        x, y = positions[row].tolist()
        domains.append(MappedDomain(domain.id, domain.label, domain.size, x, y, near))
    return DomainMap(domains, listed.unassigned, listed.generation)


@functools.lru_cache(1)
def _geometry(model: bytes, parts: tuple[tuple[int, ...], ...]) -> tuple[Floats, Floats]:
    """Work out how similar the domains are, and where the map draws them.

    Merged domains count as the sum of their centroids. One just declared has none yet.
    """
    directions = DomainModel.from_bytes(model).centroids
    sums = [directions[[r for r in rows if r < len(directions)]].sum(axis=0) for rows in parts]
    centroids = unit(np.array(sums, float))
    similarities = (centroids @ centroids.T).clip(0, 1)
    return similarities.round(4), lay_out(similarities).round(4)
