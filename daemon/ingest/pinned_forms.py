"""Keeping a pinned source when the filter no longer takes its form for a search."""

import zstandard
from sqlite_utils import Database

from formgrove.daemon.ingest.parser import ready_to_store
from formgrove.daemon.store.features import read_features
from formgrove.daemon.store.fetches import Extracted
from formgrove.daemon.store.source_lookup import find_source
from formgrove.models.pages.extraction import extract_from_utf8
from formgrove.models.pages.features import PageFeatures


def with_pinned_forms(db: Database, url: str, page: Extracted) -> Extracted:
    """Return the page, read again if it would lose a pinned source whose form is still there."""
    pinned = db.execute(
        """SELECT source_id, page_id, rank FROM pages JOIN source_pages ON page_id = id
        JOIN pins USING (source_id) WHERE url = ?""",
        [url],
    ).fetchall()
    kept = {find_source(db, form) for form in page.forms} if pinned else set()
    lost = [read_features(db, at).forms[rank] for source, at, rank in pinned if source not in kept]
    if not (lost and page.html):
        return page
    html, charset = zstandard.decompress(page.html), PageFeatures.from_bytes(page.features).charset
    features = extract_from_utf8(url, html, page.searchable, charset, lost)
    return ready_to_store(features, page.digest, page.html, page.searchable)
