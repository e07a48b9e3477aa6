"""Live assignment: storing the domain and section of what arrives between rebuilds.

A source is a searchable form, with the pages that show it. It is matched to a domain, in the table
`assignments`. A page is placed in a section of its site, in the table `placements`. A source's
meaning is its text's embedding, which comes later and may change its domain.
"""

from sqlite_utils import Database

from formgrove.daemon.assign.evidence import restate_evidence
from formgrove.daemon.assign.stored_models import DomainMatch, StoredModels
from formgrove.daemon.kinds import Cause
from formgrove.daemon.store.pages.features import is_among_read_pages, read_features
from formgrove.daemon.store.sources import meanings
from formgrove.daemon.store.state import read_state
from formgrove.daemon.store.topics.drift import record_page_fit
from formgrove.daemon.store.topics.steering import steered
from formgrove.models.domains import Match, tuning

# A source that stays in the domain where a rebuild found it is not `live`, which means parked.
_ASSIGN = f"""REPLACE INTO assignments SELECT :set, :source, domain_id, pinned,
    :domain_id, :score, :runner_up, :runner_up_score, :terms,
    NOT EXISTS (SELECT 1 FROM assignments
        WHERE domain_set = :set AND source_id = :source AND found = :domain_id AND NOT live),
    (SELECT id FROM meanings WHERE source_id = :source), :members,
    (SELECT language FROM sources WHERE id = :source), :matched_topic, :natural_topic, topic_id
    FROM ({steered(":set", ":source", ":matched_topic", ":natural_topic")})"""
_RECORD = """INSERT INTO source_events (generation, source_id, domain_id, pinned, score, cause)
    SELECT generation, source_id, domain_id, pinned, score, :cause
    FROM state JOIN assignments USING (domain_set)
    WHERE domain_set = :set AND source_id = :source"""


class LiveAssigner:
    """Writes the assignments and placements that `StoredModels` works out."""

    def __init__(self) -> None:
        self.models = StoredModels()

    def assign_page(self, db: Database, url: str, has_new_text: bool = False) -> list[DomainMatch]:
        """Place a stored page in a section and assign its new sources. Return their matches.

        With `has_new_text`, its known sources are assigned again too. Its section stays.
        """
        page = db.execute(
            """SELECT pages.id, domain_set, sites.tree, placements.page_id IS NULL
            FROM state, pages JOIN sites ON sites.id = site_id
            LEFT JOIN placements ON placements.tree = sites.tree AND page_id = pages.id
            WHERE url = ?""",
            [url],
        ).fetchone()
        if page is None:
            return []
        page_id, domain_set, tree, is_unplaced = page
        if tree and is_unplaced:
            record_page_fit(db, tree, *self.store_placement(db, tree, page_id))
        if not domain_set:
            return []
        sources = db.execute(
            """SELECT source_id, front_page = page_id, EXISTS
                (SELECT 1 FROM assignments WHERE domain_set = ? AND source_id = s.source_id)
            FROM source_pages AS s JOIN sources ON id = source_id WHERE page_id = ?""",
            [domain_set, page_id],
        ).fetchall()
        matches = []
        for source_id, is_front, is_assigned in sources:
            if not is_assigned:
                matches.append(self.store_assignment(db, domain_set, source_id))
            elif has_new_text and (is_front or is_among_read_pages(db, source_id, page_id)):
                self._assign_recrawled(db, domain_set, source_id)
        return matches

    def store_assignment(
        self,
        db: Database,
        domain_set: int,
        source_id: int,
        known: DomainMatch | None = None,
        cause: Cause | None = "arrival",
    ) -> DomainMatch:
        """Store a source's domain, matching it first unless the match is `known`.

        With a `cause`, and if these domains are serving, it also goes in the source's history.
        """
        if (domain_match := known) is None:
            source = meanings.read_with_meaning(db, domain_set, source_id)
            domain_match = self.models.match(db, domain_set, source)
        given = {"set": domain_set, "source": source_id}
        db.execute(_ASSIGN, given | domain_match._asdict())
        if cause:
            db.execute(_RECORD, given | {"cause": cause})
        if db.execute("SELECT 1 FROM pins WHERE source_id = ?", [source_id]).fetchone():
            restate_evidence(db, self.models, domain_set, source_id)
        return domain_match

    def assign_encoded(self, db: Database, source_id: int, is_first: bool) -> DomainMatch | None:
        """Assign a source again now that its meaning is stored, if the domains can use that."""
        state = read_state(db)
        if state.domain_set is None or not meanings.uses_stored_meanings(db):
            return None
        if not is_first:
            return self._assign_recrawled(db, state.domain_set, source_id)
        return self.store_assignment(db, state.domain_set, source_id, cause="meaning")

    def _assign_recrawled(self, db: Database, domain_set: int, source_id: int) -> DomainMatch:
        """Match a source again after its text has changed.

        Most changes are slight, so a close call leaves the source where it was.
        """
        given = {"set": domain_set, "source": source_id}
        [(domain_id, score, is_awaited)] = db.execute(
            f"""SELECT found, score, {meanings.is_provisional(":source")} FROM assignments
            WHERE domain_set = :set AND source_id = :source""",
            given,
        )
        model, ids = self.models.domain_model(db, domain_set)
        source = meanings.read_with_meaning(db, domain_set, source_id)
        match = model.match(source)
        domain_match = DomainMatch.of(match, ids)
        meanings.touch_source(db, source_id)
        if is_awaited and model.has_meaning and domain_match.domain_id in (None, domain_id):
            # Words alone are too weak to take a domain away. The meaning decides, when it comes.
            return domain_match
        is_leaving = domain_id in ids and domain_match.domain_id != domain_id
        if is_leaving and _is_close_call(match, ids.index(domain_id), score):
            staying = DomainMatch.of(model.match(source, ids.index(domain_id)), ids)
            is_declared = model.nodes[ids.index(domain_id)].is_declared
            natural = (domain_match if is_declared else staying).natural_topic
            domain_match = staying._replace(natural_topic=natural)
        cause: Cause | None = None if domain_match.domain_id == domain_id else "recrawl"
        return self.store_assignment(db, domain_set, source_id, domain_match, cause)

    def store_placement(self, db: Database, tree: int, page_id: int) -> tuple[int | None, float]:
        """Find and store a page's section. Return its id and score."""
        section_id, score = self.models.place(db, tree, read_features(db, page_id))
        row = [tree, page_id, section_id, score]
        db.execute("INSERT INTO placements VALUES (?, ?, ?, 'live', ?)", row)
        return section_id, score


def _is_close_call(match: Match, domain: int, score_before: float) -> bool:
    """Whether the source's present domain still scores nearly as well as before, and as any."""
    score = {match.nearest: match.score, match.runner_up: match.runner_up_score}.get(domain) or 0
    return score >= tuning.CLOSE_CALL_SHARE * max(score_before, match.score)
