"""Reading stored pages back as the models take them."""

import json

from sqlite_utils import Database

from formgrove.models.forms.fields import hide
from formgrove.models.forms.form import Form
from formgrove.models.forms.traps import could_be_a_trap
from formgrove.models.pages.features import PageFeatures, PageText, read_text_and_form
from formgrove.models.source import Source

_PAGES_PER_SOURCE = 20
SHOWN_ORDER = "preference, url_hash"
"""Of a source's rows in `source_pages`. It doesn't depend on their order of arrival."""
_FIRST_PAGES = f"""SELECT features, rank FROM source_pages JOIN page_contents USING (page_id)
    WHERE source_id = ?1 AND preference <= (
        SELECT min(preference) | 3 FROM source_pages WHERE source_id = ?1)
    ORDER BY {SHOWN_ORDER} LIMIT ?2"""
"""Of the copy by which the source is shown, so that its text is in one language."""


def read_features(db: Database, page_id: int) -> PageFeatures:
    [(record,)] = db.execute("SELECT features FROM page_contents WHERE page_id = ?", [page_id])
    return PageFeatures.from_bytes(record)


def read_shown_page(db: Database, source_id: int) -> tuple[PageText, Form]:
    """Return the page by which a source is shown, less its words, and its form there."""
    record, rank = db.execute(_FIRST_PAGES, [source_id, 1]).fetchall()[0]
    page = read_text_and_form(record, rank, with_words=False)
    return page, page.forms[0]


def read_form(db: Database, source_id: int) -> Form:
    """Return the form by which to query a source, with the traps that its pages have shown."""
    _, form = read_shown_page(db, source_id)
    [(names,)] = db.execute("SELECT lasting_names FROM sources WHERE id = ?", [source_id])
    if names:
        lasting = set(json.loads(names))
        for field in form.fields:
            if could_be_a_trap(field) and field.name not in lasting:
                hide(field).role = "trap"
    return form


def is_among_read_pages(db: Database, source_id: int, page_id: int) -> bool:
    """Whether `read_source` would take text from this page."""
    rows = db.execute(
        f"SELECT page_id FROM source_pages WHERE source_id = ? ORDER BY {SHOWN_ORDER} LIMIT ?",
        [source_id, _PAGES_PER_SOURCE],
    )
    return (page_id,) in rows.fetchall()


def read_source(db: Database, source_id: int) -> Source:
    """Build a `Source` from a sample of its stored pages, the first of which gives the form."""
    rows = db.execute(_FIRST_PAGES, [source_id, _PAGES_PER_SOURCE]).fetchall()
    pages = [read_text_and_form(record, rank) for record, rank in rows]
    return Source.of(pages[0].forms[0], pages)
