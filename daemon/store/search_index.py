"""The full-text index of sources, which follows the page by which each is shown."""

import re

from sqlite_utils import Database

from formgrove.daemon.store.features import read_shown_page
from formgrove.models.urls import site_of

_LONGEST_TEXT = 1000
# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean, whose words no space sets apart.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]"
)


def as_indexed(text: str) -> str:
    """Set apart each character of an unspaced script, so that a phrase finds a word inside it.

    >>> as_indexed("Tokyo図書館").split()
    ['Tokyo', '図', '書', '館']
    """
    text = text[:_LONGEST_TEXT]
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)


def index_changed_sources(db: Database) -> None:
    """Index again the sources that triggers have listed. Call it before each commit."""
    for (source_id,) in db.execute("SELECT source_id FROM unindexed_sources").fetchall():
        db.execute("DELETE FROM unindexed_sources WHERE source_id = ?", [source_id])
        db.execute("DELETE FROM source_words WHERE rowid = ?", [source_id])
        try:
            page, form = read_shown_page(db, source_id)
        except (LookupError, ValueError):  # It has no page any more, or a damaged one.
            continue
        labels = " ".join(field.label or field.name for field in form.fields if field.asks)
        db.execute(
            "INSERT INTO source_words (rowid, site, title, labels) VALUES (?, ?, ?, ?)",
            [source_id, *map(as_indexed, (site_of(page.url), page.title, labels))],
        )


def index_everything(db: Database) -> None:
    db.execute("INSERT OR IGNORE INTO unindexed_sources SELECT id FROM sources WHERE pages")
    index_changed_sources(db)
