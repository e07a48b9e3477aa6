"""The full-text index of sources, pages and sections. A source follows its shown page."""

import re

from sqlite_utils import Database

from formgrove.daemon.store.pages.features import read_shown_page
from formgrove.models.html.words import folded
from formgrove.models.urls import readable_site, site_of

_LONGEST_TEXT = 1000
# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean, whose words no space sets apart.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]"
)


def as_indexed(text: str) -> str:
    """Fold a text, and set apart each character of an unspaced script, so that a phrase finds it.

    >>> as_indexed("Tokyo図書館").split()
    ['tokyo', '図', '書', '館']
    """
    text = text[:_LONGEST_TEXT]
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", folded(text))


def index_changes(db: Database) -> None:
    """Index again the pages and sources that triggers have listed. Call it before each commit."""
    _index_pages(db)
    _index_sources(db)


def index_tree(db: Database, old_tree: int | None, new_tree: int | None) -> None:
    """Replace the labels of one tree's sections by those of its successor."""
    old = "DELETE FROM section_words WHERE rowid IN (SELECT id FROM sections WHERE tree = ?)"
    db.execute(old, [old_tree])
    labels = db.execute("SELECT id, label FROM sections WHERE tree = ?", [new_tree]).fetchall()
    rows = ((section_id, as_indexed(label)) for section_id, label in labels)
    db.conn.executemany("REPLACE INTO section_words (rowid, label) VALUES (?, ?)", rows)


def _index_pages(db: Database) -> None:
    if not db.execute("SELECT 1 FROM unindexed_pages").fetchone():
        return
    db.execute("DELETE FROM page_words WHERE rowid IN (SELECT page_id FROM unindexed_pages)")
    titles = db.execute("SELECT id, title FROM unindexed_pages CROSS JOIN pages ON id = page_id")
    rows = ((page_id, as_indexed(title)) for page_id, title in titles if title)
    db.conn.executemany("INSERT INTO page_words (rowid, title) VALUES (?, ?)", rows)
    db.execute("DELETE FROM unindexed_pages")


def _index_sources(db: Database) -> None:
    for (source_id,) in db.execute("SELECT source_id FROM unindexed_sources").fetchall():
        db.execute("DELETE FROM unindexed_sources WHERE source_id = ?", [source_id])
        db.execute("DELETE FROM source_words WHERE rowid = ?", [source_id])
        try:
            page, form = read_shown_page(db, source_id)
        except (LookupError, ValueError):  # It has no page any more, or a damaged one.
            continue
        labels = " ".join(field.label or field.name for field in form.fields if field.asks)
        names = " ".join({site_of(page.url), readable_site(site_of(page.url))})
        db.execute(
            "INSERT INTO source_words (rowid, site, title, labels) VALUES (?, ?, ?, ?)",
            [source_id, *map(as_indexed, (names, page.title, labels))],
        )


def index_everything(db: Database) -> None:
    db.execute("INSERT OR IGNORE INTO unindexed_sources SELECT id FROM sources WHERE pages")
    db.execute("INSERT OR IGNORE INTO unindexed_pages SELECT id FROM pages")
    index_changes(db)
    for (tree,) in db.execute("SELECT tree FROM sites WHERE tree").fetchall():
        index_tree(db, None, tree)


def forget_deleted_words(db: Database) -> None:
    """Rewrite the indexes. Until then, FTS5 keeps a deleted row's words and only marks them."""
    for table in ("source_words", "page_words", "section_words"):
        if db.table(table).exists():  # A backup may be of an older format.
            db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
