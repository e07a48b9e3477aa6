"""The sources that most need a person to pick their domain."""

from msgspec.structs import asdict
from sqlite_utils import Database

from formgrove.daemon.answers.sources import ReviewedSource, ReviewQueue
from formgrove.daemon.assign.stored_models import StoredModels
from formgrove.daemon.queries.cursors import id_after
from formgrove.daemon.queries.sources.summaries import nearest_domains, summaries_in_order
from formgrove.daemon.store.state import read_state

_WAITING = """FROM assignments AS a LEFT JOIN merges AS m ON m.domain_id = runner_up
    WHERE domain_set = :set AND NOT pinned AND (a.domain_id IS NULL OR (
        runner_up_score >= 0.7 * score AND coalesce(final_id, runner_up) != a.domain_id))"""


def review_queue(
    db: Database, models: StoredModels | None = None, *, cursor: str | None = None, limit: int = 20
) -> ReviewQueue:
    """List the unassigned, the nearest to a domain first, and then the closest calls.

    The cursor counts the sources to pass over, since a pick takes its source out of the queue.
    """
    state, models, passed = read_state(db), models or StoredModels(), id_after(cursor)
    given = {"set": state.domain_set, "passed": passed, "limit": limit}
    [(total, close_calls)] = db.execute(f"SELECT count(*), count(a.domain_id) {_WAITING}", given)
    rows = db.execute(
        f"""SELECT source_id {_WAITING}
        ORDER BY a.domain_id IS NOT NULL, iif(a.domain_id, runner_up_score / score, score) DESC, 1
        LIMIT :limit OFFSET :passed""",
        given,
    )
    sources = [
        ReviewedSource(**asdict(source), nearest_domains=nearest_domains(db, models, source))
        for source in summaries_in_order(db, [source_id for (source_id,) in rows])
    ]
    more = str(passed + limit) if passed + limit < total else None
    return ReviewQueue(sources, total - close_calls, close_calls, more, state.generation)
