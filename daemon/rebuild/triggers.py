"""What has changed enough to be rebuilt. A `growth` of 0 means any change at all."""

from collections import deque
from typing import NamedTuple

import msgspec
from sqlite_utils import Database

from formgrove.daemon.rebuild.jobs import Recipe
from formgrove.daemon.store.state import read_state

FEWEST_SOURCES = 10
"""For a first rebuild that starts by itself, when the number of domains is not given."""
_FEWEST_CHANGES = 5
_ENCODED_SHARE = 0.9
_ENCODED_FOR_A_FIRST_REBUILD = 500
_DRIFT_REBUILDS_AN_HOUR = 3
_SECONDS_BETWEEN_DRIFT_REBUILDS = 60


class ChangedSite(NamedTuple):
    id: int
    name: str
    pages: int


def has_enough_meanings(db: Database, recipe: Recipe) -> bool:
    """Whether the encoded sources can stand for the store, or for those last clustered."""
    state = read_state(db)
    last = db.execute("SELECT sources FROM domain_sets WHERE id = ?", [state.domain_set]).fetchone()
    wanted = min(state.sources, last[0] if last else _ENCODED_FOR_A_FIRST_REBUILD)
    return state.meanings >= max(_ENCODED_SHARE * wanted, recipe.n_domains or 1)


def domains_are_due(db: Database, recipe: Recipe, growth: float, by_meaning: bool = False) -> bool:
    """Whether the domains need a rebuild. `by_meaning` says whether it would use meanings."""
    state, asked_domains = read_state(db), recipe.n_domains
    if state.sources < (asked_domains or 1):
        return False
    if state.domain_set is None:
        return not growth or state.sources >= (asked_domains or FEWEST_SOURCES)
    [(built_for, guidance, sources, page_changes, source_changes, encoder_id, kept)] = db.execute(
        "SELECT recipe, guidance, sources, page_changes, source_changes, encoder_id, kept_through "
        "FROM domain_sets WHERE id = ?",
        [state.domain_set],
    )
    # A restart with no settings serves what is there, whatever settings built it.
    is_other_recipe = recipe not in (Recipe(), msgspec.json.decode(built_for, type=Recipe))
    if is_other_recipe or state.guidance > guidance:
        return True
    if by_meaning and encoder_id != state.encoder_id:
        return True
    newly_encoded = state.meanings - sources if by_meaning else 0
    if not growth:
        is_new = state.page_changes > page_changes or newly_encoded > 0
        return bool(is_new and state.page_changes != kept)
    changes = max(state.source_changes - source_changes, newly_encoded)
    return bool(changes >= max(_FEWEST_CHANGES, growth * sources))


def sites_due(db: Database, growth: float, method: str | None = None) -> list[ChangedSite]:
    """Return the sites that need a rebuild, the smallest first.

    With a `method`, a site that another one built is due too.
    """
    # Unlike `!=`, the two ranges can use the index.
    rows = db.execute(
        """SELECT id, name, pages FROM sites
        WHERE changes > built_changes AND (pages >= 10 OR tree IS NOT NULL)
            AND changes - built_changes >= max(:fewest, :growth * pages)
        UNION ALL SELECT id, name, pages FROM sites WHERE built_method < :method
        UNION ALL SELECT id, name, pages FROM sites WHERE built_method > :method""",
        {"fewest": _FEWEST_CHANGES if growth else 0, "growth": growth, "method": method},
    )
    return sorted({ChangedSite(*row) for row in rows}, key=lambda site: (site.pages, site.id))


class DriftRebuildLimit:
    """Limits how often drift alone may start a rebuild."""

    def __init__(self) -> None:
        self._starts: deque[float] = deque(maxlen=_DRIFT_REBUILDS_AN_HOUR)

    def take(self, now: float) -> bool:
        """Count a rebuild and return True, if one may start now."""
        starts = self._starts
        if starts and now - starts[-1] < _SECONDS_BETWEEN_DRIFT_REBUILDS:
            return False
        if len(starts) == starts.maxlen and now - starts[0] < 3600:
            return False
        starts.append(now)
        return True
