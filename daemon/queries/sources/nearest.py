"""Finding sources by meaning: those nearest to a query, or to another source."""

from collections import Counter

import msgspec
from sqlite_utils import Database

from formgrove.daemon.answers.search import SearchResults
from formgrove.daemon.answers.sources import NearSource, SimilarSources
from formgrove.daemon.errors import NotFound, UserError
from formgrove.daemon.queries.sources.meaning_index import MeaningIndex
from formgrove.daemon.queries.sources.summaries import summaries_in_order
from formgrove.daemon.queries.topics.domains import read_tree
from formgrove.daemon.store.sources.lookup import current_id
from formgrove.daemon.store.state import read_state

_LONGEST_QUERY = 1000
# A few words are a weak guide to a page, so a query is widened by the sources nearest to it.
_WIDENED_BY = 20


def checked_query(q: str) -> str:
    if not 0 < len(q := q.strip()) <= _LONGEST_QUERY:
        raise UserError(f"a search by meaning has 1 to {_LONGEST_QUERY:,} characters")
    return q


def nearest_to_query(
    db: Database, index: MeaningIndex, meaning: bytes, limit: int
) -> SearchResults:
    """Return the sources nearest to a meaning, and their domains, the commonest first."""
    sources = _summaries(db, index.nearest(db, meaning, limit, widen=_WIDENED_BY))
    found = Counter(source.domain for source in sources if source.domain)
    tree = read_tree(db)
    domains = [tree[id_] for id_, _ in found.most_common()]
    return SearchResults(None, domains, [], sources, read_state(db).generation)


def search_by_meaning(db: Database, q: str, by: str, limit: int) -> SearchResults:
    """Search a store with no daemon, by loading the model that it records."""
    from formgrove.models import Encoder

    state, q = read_state(db), checked_query(q)
    if not state.encoder_name:
        raise UserError("the store has no meanings; run `formgrove serve` on it with a model")
    try:
        encoder = Encoder(state.encoder_name)
    except ValueError as error:
        raise UserError(str(error)) from error
    if encoder.id != state.encoder_id:
        raise UserError(f"{state.encoder_name} is no longer the model that encoded this store")
    return nearest_to_query(db, MeaningIndex(), encoder.encode([q]), limit)


def similar_sources(
    db: Database, source_id: int, limit: int, index: MeaningIndex | None = None
) -> SimilarSources:
    found = db.execute(
        """SELECT site_id, meaning FROM sources LEFT JOIN meanings ON source_id = sources.id
        WHERE sources.id = ? AND pages > 0""",
        [current_id(db, source_id)],
    ).fetchone()
    if found is None:
        raise NotFound(f"there is no source {source_id}")
    site_id, meaning = found
    index = index or MeaningIndex()
    nearest = index.nearest(db, meaning, limit, not_of_site=site_id) if meaning else {}
    return SimilarSources(_summaries(db, nearest), read_state(db).generation)


def _summaries(db: Database, cosines: dict[int, float]) -> list[NearSource]:
    return [
        NearSource(**msgspec.structs.asdict(source), similarity=cosines[source.id or 0])
        for source in summaries_in_order(db, list(cosines))
    ]
