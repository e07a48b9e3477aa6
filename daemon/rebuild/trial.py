"""Finding out cheaply whether a small change to a large store calls for new domains.

New sources were assigned as they came, and a few more hardly move a large domain. What they can
bring is a new topic. So they are clustered with a sample of the old sources, in a *trial*. If they
make no group of their own there, the domains stay as they are.
"""

from collections import Counter
from typing import NamedTuple

import msgspec
from sqlite_utils import Database

from formgrove.daemon.rebuild.jobs import BuiltDomains, DomainJob, Recipe
from formgrove.daemon.store.drift import open_episode
from formgrove.daemon.store.state import read_state

# Below this, clustering afresh takes seconds.
FEWEST_SOURCES = 5000
# Shares that may have changed since the domains were found. Pages count, as some are hubs.
_MOST_CHANGED_SOURCES, _MOST_CHANGED_PAGES = 0.04, 0.1
# A domain's sample outnumbers its new sources, so that a burst on an old topic is no new group.
_OLD_PER_NEW, _FEWEST_OLD = 2, 20
_FEWEST_IN_A_TOPIC, _MOST_PLACED_IN_A_TOPIC = 5, 0.2


class Trial(NamedTuple):
    """The ids of the sources to cluster."""

    new: set[int]
    """Those that came or changed since the domains were found."""
    placed: set[int]
    unassigned: set[int]

    @property
    def sources(self) -> list[int]:
        return [*self.new, *self.placed, *self.unassigned]

    def shows_a_new_topic(self, built: BuiltDomains) -> bool:
        """Whether new sources made a group that holds next to no member of an old domain."""
        domains = {built.source_ids[at]: match.domain for at, match in enumerate(built.matches)}
        sizes = Counter(domains.values())
        new, placed = (Counter(map(domains.get, ids)) for ids in (self.new, self.placed))
        return any(
            new[at] >= _FEWEST_IN_A_TOPIC and placed[at] <= _MOST_PLACED_IN_A_TOPIC * sizes[at]
            for at in range(len(built.domains))
        )


def plan_trial(db: Database, job: DomainJob) -> Trial | None:
    """Choose a trial's sources, or return None if the domains must be found afresh anyway."""
    if not _has_changed_little(db, job):
        return None
    domain_set = read_state(db).domain_set
    new = dict(
        db.execute(
            "SELECT source_id, found FROM assignments WHERE domain_set = ? AND live", [domain_set]
        )
    )
    wanted = {domain: _OLD_PER_NEW * n for domain, n in Counter(new.values()).items()}
    trial = Trial(set(new), set(), set())
    for source_id, domain, rank in db.execute(
        """SELECT source_id, found,
            row_number() OVER (PARTITION BY found ORDER BY source_id * 2654435761 % 4294967296)
        FROM assignments WHERE domain_set = ? AND NOT live""",
        [domain_set],
    ):
        if rank <= max(wanted.get(domain, 0), _FEWEST_OLD):
            (trial.placed if domain else trial.unassigned).add(source_id)
    return trial if len(new) <= _MOST_CHANGED_SOURCES * read_state(db).sources else None


def _has_changed_little(db: Database, job: DomainJob) -> bool:
    state, alarm = read_state(db), open_episode(db)
    built = db.execute(
        """SELECT recipe, guidance, encoder_id, sources, source_changes, page_changes
        FROM domain_sets WHERE id = ?""",
        [state.domain_set],
    ).fetchone()
    if not built or (alarm and alarm.rebuilt_in is None):
        return False
    recipe, guidance, encoder_id, sources, source_changes, page_changes = built
    return bool(
        sources >= max(FEWEST_SOURCES, (1 - _MOST_CHANGED_SOURCES) * state.sources)
        and msgspec.json.decode(recipe, type=Recipe) == job.recipe
        and (guidance, encoder_id) == (state.guidance, state.encoder_id if job.by_meaning else None)
        and state.source_changes - source_changes <= _MOST_CHANGED_SOURCES * sources
        and state.page_changes - page_changes <= _MOST_CHANGED_PAGES * state.pages
    )
