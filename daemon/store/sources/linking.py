"""Linking each of a page's forms to its source."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from msgspec.structs import replace
from sqlite_utils import Database

from formgrove.daemon.store.pages.fetches import Extracted, Fetch, FormSighting, digest_of
from formgrove.daemon.store.sources.listing import SIGHTING_COLUMNS, TABLES, table_for
from formgrove.daemon.store.sources.lookup import current_id, relatives_of, source_by_key
from formgrove.daemon.store.sources.unions import note_changing_names, unite
from formgrove.models.forms.form import Form
from formgrove.models.forms.source_key import (
    COPIES,
    MOST_SOURCES_OF_A_SITE,
    OTHER_NAMES,
    SOURCE_KEY_VERSION,
    is_address_family,
)
from formgrove.models.pages.features import read_page_text

_SIGHTING = "?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13"
_LINK = f"""INSERT INTO {{}} VALUES (?1, ?2, ?3, {_SIGHTING})
    ON CONFLICT DO UPDATE SET ({SIGHTING_COLUMNS}) = ({_SIGHTING})"""
# A full site gives up the source with the longest address, as its main search has a short one.
_LEAST_WANTED = """SELECT length(action), key, id FROM (
    SELECT key, id, (SELECT action FROM source_pages WHERE source_id = id
        ORDER BY preference, url_hash LIMIT 1) AS action
    FROM sources WHERE site_id = ? AND pages AND id NOT IN (SELECT source_id FROM pins))
    ORDER BY 1 DESC, 2 DESC LIMIT 1"""


@dataclass
class PageLinker:
    """Replaces one page's links to sources, creating the sources that are new."""

    db: Database
    site_id: int
    page_id: int
    fetch: Fetch
    page: Extracted
    is_renewed: bool
    """Whether the page was queued to be extracted again."""

    @cached_property
    def _decoded_forms(self) -> list[Form]:
        return read_page_text(self.page.features).forms

    def replace(self, predecessors: Mapping[int, Sequence[int]]) -> None:
        """`predecessors` has, by a form's rank, the sources that an older extractor made of it.

        Call this while the page's old features are stored. New rows go in before old ones go,
        so that a re-crawl never empties a source.
        """
        db, forms = self.db, self.page.forms
        query = " UNION ALL ".join(f"SELECT source_id FROM {t} WHERE page_id = ?1" for t in TABLES)
        before = {source_id for (source_id,) in db.execute(query, [self.page_id])}
        lost = before - {source_by_key(db, form) for form in forms} if before else set()
        # Each source is found before any row changes, as that may read the page's old forms.
        found = [self._source_for(at, predecessors.get(at, ()), lost) for at in range(len(forms))]
        linked: set[int] = set()
        for rank, source_id in enumerate(found):
            if source_id is None:
                continue
            source_id = current_id(db, source_id) if len(found) > 1 else source_id
            if source_id not in linked and self._makes_room_for(source_id, forms[rank]):
                self._link(source_id, rank, forms[rank])
                linked.add(source_id)
        for source_id, table in product(before - linked, TABLES):
            unlink = f"DELETE FROM {table} WHERE page_id = ? AND source_id = ?"
            db.execute(unlink, [self.page_id, source_id])

    def _source_for(self, rank: int, predecessors: Sequence[int], lost: set[int]) -> int | None:
        db, form = self.db, self.page.forms[rank]
        source_id, family = claim_source(db, form, predecessors, lost)
        if source_id and family.startswith(OTHER_NAMES):
            note_changing_names(db, source_id, self._decoded_forms[rank].fields)
        is_new_copy = family.startswith(COPIES)
        if is_new_copy or (source_id is None and self._makes_room_for(None, form)):
            identity = form.key, SOURCE_KEY_VERSION, self.site_id, form.kind
            [(new_id,)] = db.execute(
                """INSERT INTO sources (key, key_version, site_id, kind, first_seen, copy_rank,
                successor) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id""",
                [*identity, self.fetch.received_at, form.preference >> 2, source_id],
            )
            _join_families(db, new_id, form)
            source_id = source_id or new_id
        elif source_id and self.is_renewed:
            source_id = _join_copies(db, source_id, form)
        return source_id

    def _makes_room_for(self, source_id: int | None, form: FormSighting) -> bool:
        """Whether the site may list this form's source, for which a full site may drop another.

        So a site keeps the same sources in any order of arrival. A full one is marked as a trap.
        """
        db, mark = self.db, "UPDATE sites SET is_trap = TRUE WHERE id = ?"
        is_full = db.execute(
            f"""{mark} AND sources >= ?
            AND NOT EXISTS (SELECT 1 FROM sources AS s WHERE s.id = ? AND s.pages)""",
            [self.site_id, MOST_SOURCES_OF_A_SITE, source_id],
        ).rowcount
        if not is_full or table_for(db, source_id or 0, self.site_id) != TABLES[0]:
            return True
        least_wanted = db.execute(_LEAST_WANTED, [self.site_id]).fetchone()
        if not least_wanted or least_wanted[:2] < (len(form.action), form.key):
            return False
        db.execute("DELETE FROM source_pages WHERE source_id = ?", least_wanted[2:])
        db.execute(mark, [self.site_id])
        return True

    def _link(self, source_id: int, rank: int, form: FormSighting) -> None:
        db, url = self.db, self.fetch.url
        page = source_id, digest_of(url.encode()), self.page_id
        where = rank, form.action, form.addressed_key or None
        how = form.kind, form.access, form.origin, form.url_template, form.preference
        table = table_for(db, source_id, self.site_id)
        db.execute(_LINK.format(table), [*page, *where, *how, self.site_id, form.caption])
        _adopt_self_addressed(db, table, source_id, form.key)


def claim_source(
    db: Database, form: FormSighting, predecessors: Sequence[int], lost: Collection[int] = ()
) -> tuple[int | None, str]:
    """Return the stored source that a form belongs to, uniting those that it shows to be one.

    Also return the family that showed it, if any. `predecessors` are sources that are known to be
    this form, whatever their keys.
    """
    family, same = "", {current_id(db, source_id) for source_id in predecessors}
    if known := source_by_key(db, form):
        if form.origin == "search_action":  # It may be a known box that now shows its address.
            _join_families(db, known, form)
            same |= _search_actions_at(db, form)
        return unite(db, {known, *same}), family
    family, relatives = relatives_of(db, form, lost)
    same |= _seen_only_on_results_pages(db, form) | _search_actions_at(db, form)
    if not same | relatives:
        return None, family
    source_id = unite(db, same | relatives)
    if not relatives:
        rekey = "UPDATE sources SET key = ?, key_version = ?, kind = ? WHERE id = ?"
        db.execute(rekey, [form.key, SOURCE_KEY_VERSION, form.kind, source_id])
        outgrown = "DELETE FROM source_families WHERE source_id = ? AND substr(family, 1, 1) = ?"
        db.execute(outgrown, [source_id, COPIES])
    if same:
        _join_families(db, source_id, form)
    return source_id, family


def _seen_only_on_results_pages(db: Database, form: FormSighting) -> set[int]:
    """Return the source that this form was taken to be, as it seemed to post back to its page.

    That source gives up its key, which other forms that post back may need.
    """
    rows = db.execute(
        """UPDATE sources SET key = '#' || id
        WHERE id = (SELECT source_id FROM source_pages WHERE addressed_key = :key)
            AND pages = (SELECT count(*) FROM source_pages WHERE addressed_key = :key)
        RETURNING id""",
        {"key": form.key},
    ).fetchall()
    return {source_id for (source_id,) in rows}


def _search_actions_at(db: Database, form: FormSighting) -> set[int]:
    """Return the sources that are known only as a `SearchAction` with this form's address."""
    query = "SELECT id FROM sources WHERE key = ? AND successor IS NULL"
    addresses = filter(is_address_family, form.families)
    return {id_ for address in addresses for (id_,) in db.execute(query, [address])}


def _join_copies(db: Database, source_id: int, form: FormSighting) -> int:
    """Unite a source that an older extractor stored with its copies. Return the id that stays."""
    db.execute("UPDATE sources SET copy_rank = ? WHERE key = ?", [form.preference >> 2, form.key])
    copies = replace(form, families=[f for f in form.families if f.startswith(COPIES)])
    _join_families(db, source_id, copies)
    return unite(db, {source_id, *relatives_of(db, copies)[1]})


def _join_families(db: Database, source_id: int, form: FormSighting) -> None:
    rows = [(family, source_id) for family in form.families]
    db.conn.executemany("INSERT OR IGNORE INTO source_families VALUES (?, ?)", rows)


def _adopt_self_addressed(db: Database, table: str, source_id: int, key: str) -> None:
    """Move to a source the forms that were taken to post back to their page, and are this one."""
    if db.execute("SELECT 1 FROM source_pages WHERE addressed_key = ?", [key]).fetchone():
        given = {"source": source_id, "key": key}
        db.execute(
            f"""INSERT INTO {table}
            SELECT :source, url_hash, page_id, {SIGHTING_COLUMNS.replace("addressed_key", "NULL")}
            FROM source_pages WHERE addressed_key = :key
            ON CONFLICT DO UPDATE SET addressed_key = NULL""",
            given,
        )
        db.execute("DELETE FROM source_pages WHERE addressed_key = :key", given)
