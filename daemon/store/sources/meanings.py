"""The stored meanings, and the backlog of sources that await one."""

import time
from typing import NamedTuple

from sqlite_utils import Database

from formgrove.daemon.store.feeds.tracking import touch_group
from formgrove.daemon.store.pages.features import read_features, read_source
from formgrove.daemon.store.pages.fetches import digest_of
from formgrove.daemon.store.state import read_state
from formgrove.models.meaning.passages import passages_of, site_passages_of
from formgrove.models.pages.features import PageFeatures
from formgrove.models.pages.languages import language_of_page
from formgrove.models.source import OTHER_PAGES, Source


class AwaitedSource(NamedTuple):
    """A source in the backlog, read as the encoder takes it."""

    backlog_id: int
    source_id: int
    front_page: int
    language: str | None
    passages: list[str]
    site_passages: list[str]
    site_titles: list[str]
    is_new: bool
    """Whether it has no meaning yet."""
    is_encoded: bool
    """Whether its stored meaning was made from these same passages."""


def is_provisional(source: str) -> str:
    """SQL for whether the meaning of the source with the id `source` is awaited."""
    return f"""EXISTS (SELECT 1 FROM state, meaning_backlog AS b
        WHERE awaits_meaning AND b.source_id = {source} AND NOT only_titles)"""


def uses_stored_meanings(db: Database) -> bool:
    """Whether the serving domains were found with the model that made the stored meanings."""
    query = "SELECT 1 FROM state JOIN domain_sets USING (encoder_id) WHERE id = domain_set"
    return db.execute(query).fetchone() is not None


def passages_on(page: PageFeatures, rank: int) -> list[str]:
    """Return the passages of the page's form at `rank`, were this its source's front page."""
    return passages_of(Source.of(page.forms[rank], [page]))


def digest_of_passages(passages: list[str]) -> int:
    return digest_of(*map(str.encode, passages))


def set_awaiting(db: Database, is_awaited: bool) -> None:
    """Record whether this process works off the backlog. If not, no assignment is provisional."""
    change = "UPDATE state SET awaits_meaning = ?1 WHERE awaits_meaning != ?1"
    if db.execute(change, [is_awaited]).rowcount and read_state(db).meaning_backlog:
        touch_group(db, "searchable", 0)


def adopt_encoder(db: Database, encoder_id: str, name: str) -> int:
    """Record which model makes the meanings. Another's are dropped, and their number returned."""
    state = read_state(db)
    db.execute("UPDATE state SET encoder_id = ?, encoder_name = ?", [encoder_id, name])
    db.execute("UPDATE topics SET meaning = NULL WHERE ?", [state.encoder_id != encoder_id])
    # A topic may have gathered its sources by words while there was no model.
    db.execute(
        "UPDATE state SET guidance = guidance + EXISTS (SELECT 1 FROM topics WHERE meaning IS NULL)"
    )
    if state.encoder_id == encoder_id:
        return 0
    db.execute("INSERT OR IGNORE INTO meaning_backlog (source_id) SELECT source_id FROM meanings")
    db.execute("UPDATE meaning_backlog SET only_titles = FALSE WHERE only_titles")
    db.execute("DELETE FROM meanings")
    if state.meanings:
        touch_group(db, "searchable", 0)
    return state.meanings


def read_backlog(
    db: Database, limit: int, least_age: float = 0, after: int = 0
) -> list[AwaitedSource]:
    """Return the sources that have waited longest, and for at least `least_age` seconds."""
    rows = db.execute(
        "SELECT id, source_id, queued_at FROM meaning_backlog WHERE id > ? ORDER BY id LIMIT ?",
        [after, limit],
    ).fetchall()
    return [
        read_awaited(db, backlog_id, source_id)
        for backlog_id, source_id, queued_at in rows
        if not least_age or queued_at <= time.time() - least_age
    ]


def read_awaited(db: Database, backlog_id: int, source_id: int) -> AwaitedSource:
    [(page_id, rank, digest)] = db.execute(
        """SELECT page_id, rank, (SELECT digest FROM meanings WHERE source_id = :id)
        FROM source_pages INDEXED BY sources_by_page WHERE source_id = :id AND page_id = coalesce(
            (SELECT front_page FROM sources WHERE id = :id),
            (SELECT page_id FROM source_pages JOIN pages ON id = page_id WHERE source_id = :id
                ORDER BY preference >> 2, length(url), url LIMIT 1))""",
        {"id": source_id},
    )
    page = read_features(db, page_id)
    titles = _site_titles(db, source_id)
    source = Source.of(page.forms[rank], [page]).with_titles(titles)
    own, of_site = passages_of(source), site_passages_of(source)
    is_encoded = digest == digest_of_passages(own + of_site)
    language = language_of_page(page)
    return AwaitedSource(
        backlog_id, source_id, page_id, language, own, of_site, titles, digest is None, is_encoded
    )


def _site_titles(db: Database, source_id: int) -> list[str]:
    rows = db.execute(
        """SELECT title FROM pages WHERE site_id = (SELECT site_id FROM sources WHERE id = ?)
        ORDER BY length(url), url LIMIT ?""",
        [source_id, OTHER_PAGES],
    )
    return [title for (title,) in rows]


def store_meaning(db: Database, source: AwaitedSource, meaning: bytes | None) -> bool:
    """Take the source out of the backlog. None keeps the meaning that it has.

    Return False if the source has changed or gone since it was read.
    """
    source_id = source.source_id
    if not db.execute("SELECT 1 FROM meaning_backlog WHERE id = ?", [source.backlog_id]).fetchone():
        return False
    if _site_titles(db, source_id) != source.site_titles:
        return False
    db.execute(
        "UPDATE sources SET front_page = ?, language = ? WHERE id = ? AND front_page IS NULL",
        [source.front_page, source.language, source_id],
    )
    db.execute("DELETE FROM meaning_backlog WHERE source_id = ?", [source_id])
    if meaning is not None:
        db.execute("DELETE FROM meanings WHERE source_id = ?", [source_id])
        row = [source_id, digest_of_passages(source.passages + source.site_passages), meaning]
        db.execute("INSERT INTO meanings VALUES (NULL, ?, ?, ?)", row)
    touch_source(db, source_id)
    return True


def backlog_bounds(db: Database) -> tuple[int, int, float]:
    """Return the backlog's first and last ids, and when the first was queued. Zeros if empty."""
    row = db.execute(
        "SELECT id, (SELECT max(id) FROM meaning_backlog), queued_at FROM meaning_backlog "
        "ORDER BY id LIMIT 1"
    ).fetchone()
    return row or (0, 0, 0.0)


def touch_source(db: Database, source_id: int) -> None:
    """Have the change feed look at the source's pages again."""
    touch_group(db, "source", source_id)


def read_with_meaning(db: Database, domain_set: int, source_id: int) -> Source:
    """Read a source, with its meaning if that is current and these domains can use it."""
    source = read_source(db, source_id)
    usable = db.execute(
        f"""SELECT meaning FROM meanings, domain_sets JOIN state USING (encoder_id)
        WHERE source_id = :source AND domain_sets.id = :set AND NOT {is_provisional(":source")}""",
        {"set": domain_set, "source": source_id},
    ).fetchone()
    source.meaning = usable[0] if usable else b""
    return source
