"""Why a stored source is near each domain, as the operator sees domains: with merges applied."""

from collections import defaultdict
from collections.abc import Iterator

from sqlite_utils import Database

from formgrove.daemon.assign.stored_models import DomainMatch, StoredModels
from formgrove.daemon.store.sources.meanings import read_with_meaning


def evidence_for_domains(
    db: Database, models: StoredModels, domain_set: int, source_id: int, most: int, own: int | None
) -> Iterator[tuple[int, DomainMatch]]:
    """Yield the `most` nearest domains and then any that is its `own`, each with its evidence.

    A merged domain is as near as its nearest part, which the match names. One that was declared
    since the last rebuild has no evidence yet, and is left out.
    """
    model, ids = models.domain_model(db, domain_set)
    source = read_with_meaning(db, domain_set, source_id)
    successors = dict(db.execute("SELECT domain_id, final_id FROM merges"))
    parts: dict[int, list[int]] = defaultdict(list)
    scores = model.scores(source).tolist() if ids else []
    for at in sorted(range(model.n_domains), key=lambda at: -scores[at]):
        if shown := successors.get(ids[at], ids[at]):
            parts[shown].append(at)
    for rank, (domain_id, positions) in enumerate(parts.items()):
        if rank < most or domain_id == own:
            yield domain_id, DomainMatch.of(model.match_among(source, positions), ids)


def restate_evidence(db: Database, models: StoredModels, domain_set: int, source_id: int) -> None:
    """Make an assignment's score, terms and members those of the domain that it now shows."""
    key = [domain_set, source_id]
    shown = "SELECT domain_id FROM assignments WHERE domain_set = ? AND source_id = ?"
    if not (row := db.execute(shown, key).fetchone()):
        return
    found = dict(evidence_for_domains(db, models, domain_set, source_id, int(not row[0]), row[0]))
    match = next(iter(found.values()), DomainMatch(None, 0, None, None, "[]"))
    db.execute(
        """UPDATE assignments SET (score, runner_up, runner_up_score, terms, members)
        = (?, ?, ?, ?, ?) WHERE domain_set = ? AND source_id = ?""",
        [*match[1:6], *key],
    )
