"""Giving the sources of format 1 the keys that their forms have now."""

from msgspec.structs import replace
from sqlite_utils import Database

from formgrove.daemon.store.pages.features import read_shown_page
from formgrove.daemon.store.pages.fetches import sighting_of
from formgrove.daemon.store.sources.linking import claim_source
from formgrove.daemon.store.sources.unions import note_changing_names
from formgrove.models.forms.source_key import MOST_SOURCES_OF_A_SITE, OTHER_NAMES


def rekey_site(db: Database, site_id: int) -> None:
    """Key a site's sources from their stored forms, uniting those that turn out to be one.

    This needs no HTML, so a form on a new page finds the source that it belongs to.
    """
    query = "SELECT id, key FROM sources WHERE site_id = ? AND pages ORDER BY id"
    for source_id, key in db.execute(query, [site_id]).fetchall():
        try:
            page, form = read_shown_page(db, source_id)
        except (ValueError, LookupError):  # It is damaged, or has been united with another.
            continue
        sighting = sighting_of(form, page.url)
        db.execute(
            "UPDATE source_pages SET addressed_key = ? WHERE addressed_key = ?",
            [sighting.addressed_key or None, form.addressed_key],
        )
        if key == form.addressed_key:
            sighting = replace(sighting, key=sighting.addressed_key or sighting.key)
        united, family = claim_source(db, sighting, [source_id])
        if united and family.startswith(OTHER_NAMES):
            note_changing_names(db, united, form.fields)
    db.execute(
        "UPDATE sites SET is_trap = sources > ? WHERE id = ?", [MOST_SOURCES_OF_A_SITE, site_id]
    )
