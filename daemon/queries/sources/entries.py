"""What a directory shows of a source: its names, its description and its variants."""

from collections import Counter
from contextlib import suppress

from sqlite_utils import Database

from formgrove.daemon.answers.sources import SourceSummary, Variant
from formgrove.daemon.store.pages.features import SHOWN_ORDER
from formgrove.models.pages.features import read_page_text
from formgrove.models.pages.languages import language_of_page
from formgrove.models.urls import is_home, owner_of, path_of, readable_site, site_of

_MOST_VARIANTS = 100
_PAGES_ASKED = 8
_SITE_PAGES = f"""SELECT site_name, description, url FROM pages
    WHERE site_id = (SELECT id FROM sites WHERE name = ?)
    ORDER BY length(url), url LIMIT {_PAGES_ASKED}"""
_SIBLINGS = f"""SELECT id, caption, action FROM sources CROSS JOIN source_pages ON source_id = id
    WHERE site_id = (SELECT id FROM sites WHERE name = ?) AND pages AND url_hash =
    (SELECT url_hash FROM source_pages WHERE source_id = id ORDER BY {SHOWN_ORDER} LIMIT 1)"""
_NEXT_COPY = f"""SELECT preference >> 2, action, page_id FROM source_pages
    WHERE source_id = ? AND preference > (? << 2 | 3) ORDER BY {SHOWN_ORDER} LIMIT 1"""


class EntryWriter:
    """Completes summaries. It remembers the last site, since a list often has a run of one."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._site = ""
        self._pages: list[tuple[str, str, str]] = []
        self._captions: dict[int, str] = {}

    def complete(self, source: SourceSummary, copy_rank: int) -> SourceSummary:
        """`source` comes with its own page's name and description, which a home page's replace."""
        if source.site != self._site:
            self._site = source.site
            self._pages = self._db.execute(_SITE_PAGES, [source.site]).fetchall()
            siblings = self._db.execute(_SIBLINGS, [source.site]).fetchall()
            self._captions = _distinct_captions(siblings)
        assert source.id
        names = Counter(name for name, _, _ in self._pages if name)
        source.site_name = max(names, key=names.__getitem__, default=source.site_name)
        source.site_name = source.site_name or readable_site(source.site)
        homes = (text for _, text, url in self._pages if text and is_home(url))
        source.description = next(homes, source.description or source.title)
        caption = self._captions.get(source.id)
        source.name = f"{source.site_name}: {caption}" if caption else source.site_name
        provider = owner_of(site_of(source.action))
        source.provider = provider if provider != owner_of(source.site) else None
        source.variants = self._variants(source.id, copy_rank)
        return source

    def _variants(self, source_id: int, shown_rank: int) -> list[Variant]:
        db, rank = self._db, shown_rank
        variants: list[Variant] = []
        while len(variants) < _MOST_VARIANTS and (
            copy := db.execute(_NEXT_COPY, [source_id, rank]).fetchone()
        ):
            rank, action, page_id = copy
            # The source's own id may have gone to this copy first. It then takes the shown one's.
            [(copy_id, url, features)] = db.execute(
                """SELECT (SELECT id FROM sources WHERE successor = ? AND copy_rank IN (?2, ?)
                    ORDER BY copy_rank != ?2, id), url, features
                FROM pages JOIN page_contents ON page_id = id WHERE id = ?""",
                [source_id, rank, shown_rank, page_id],
            )
            variants.append(Variant(copy_id or source_id, site_of(url), None, action))
            with suppress(ValueError):  # A damaged page must not fail a list.
                variants[-1].language = language_of_page(read_page_text(features))
        return variants


def _distinct_captions(sources: list[tuple[int, str, str]]) -> dict[int, str]:
    """Tell a site's sources apart by their labels, else their addresses, else their ids."""
    if len(sources) == 1:
        return {}
    captions = {id_: caption for id_, caption, _ in sources}
    for details in {i: path_of(action) for i, _, action in sources}, {i: i for i in captions}:
        counts = Counter(map(str.casefold, captions.values()))
        for id_, caption in captions.items():
            if not caption or counts[caption.casefold()] > 1:
                captions[id_] = f"{caption} ({details[id_]})" if caption else str(details[id_])
    return captions
