"""Finding sources, domains, sites, sections and pages by words or by URL."""

import json
import re

from msgspec.structs import asdict
from sqlite_utils import Database

from formgrove.daemon.answers.domains import DomainSummary
from formgrove.daemon.answers.search import FoundPage, FoundSection, SearchResults, UnstoredPage
from formgrove.daemon.answers.sites import SiteSummary
from formgrove.daemon.answers.sources import NearSource
from formgrove.daemon.errors import UserError
from formgrove.daemon.queries.cursors import id_after
from formgrove.daemon.queries.pages.assignments import assignment_of
from formgrove.daemon.queries.sites.listing import site_summaries
from formgrove.daemon.queries.sources.summaries import summaries_in_order
from formgrove.daemon.queries.topics.domains import list_topics
from formgrove.daemon.store.pages.aliases import find_page
from formgrove.daemon.store.search_index import as_indexed
from formgrove.daemon.store.state import read_state
from formgrove.models.html.words import folded
from formgrove.models.pages.languages import stemmer_of
from formgrove.models.urls import MAX_URL_LENGTH, normalise_url, site_of

_MOST_WORDS = 32
_SHORTEST_PREFIX, _SHORTEST_STEM = 3, 4
# Ranking costs time for each match, and a word such as "search" matches nearly every source.
_MATCHES_RANKED = 5000
# A URL parser would take a version such as 15.4 for an IP address.
_ADDRESS = re.compile(
    r"https?://.+|(?!\d+(?:\.\d+){1,2}(?:/|$))[^\s/]+\.[^\s/.]+(?:/\S*)?", re.IGNORECASE
)


def search(db: Database, q: str, limit: int = 20, cursor: str | None = None) -> SearchResults:
    if len(q) > MAX_URL_LENGTH:
        raise UserError(f"a search has at most {MAX_URL_LENGTH} characters")
    state, url = read_state(db), _as_url(q.strip())
    page_id = find_page(db, url) if url else None
    page = assignment_of(db, state, page_id) if page_id else None
    words = list(dict.fromkeys(q.replace("\0", " ").split()))
    if url and is_address(db, q):
        words = [site_of(url)]
    if len(words) > _MOST_WORDS:
        raise UserError(f"a search has at most {_MOST_WORDS} words")
    on_page = [source.id for source in page.sources if source.id] if page else []
    start = id_after(cursor)
    end = min(start + limit, _MATCHES_RANKED)
    ids = [*dict.fromkeys(on_page + _matching_ids(db, "source_words", words, end + 1))]
    topics = _matching_topics(db, words)
    return SearchResults(
        page=page,
        domains=[topic for topic in topics if topic.level == "domain"][:limit],
        topics=[topic for topic in topics if topic.level != "domain"][:limit],
        sites=_matching_sites(db, words, limit),
        sources=[NearSource(**asdict(source)) for source in summaries_in_order(db, ids[start:end])],
        next_cursor=str(end) if len(ids) > end > start else None,
        generation=state.generation,
        sections=[] if page else _matching_sections(db, words, limit),
        pages=[] if page else _matching_pages(db, words, limit),
        unstored=_unstored(db, url) if url and not page and "/" in q else None,
    )


def is_address(db: Database, q: str) -> bool:
    """Whether a search is a URL or a stored site's name, and not a word with a dot in it."""
    url = _as_url(q.strip())
    return bool(url and ("/" in q or _unstored(db, url).site_pages))


def _as_url(text: str) -> str | None:
    if not _ADDRESS.fullmatch(text):
        return None
    try:
        return normalise_url(text if re.match("(?i)https?://", text) else f"http://{text}")
    except ValueError:
        return None


def _unstored(db: Database, url: str) -> UnstoredPage:
    [(pages,)] = db.execute("SELECT sum(pages) FROM sites WHERE name = ?", [site_of(url)])
    return UnstoredPage(url, site_of(url), pages or 0)


def _matching_ids(db: Database, index: str, words: list[str], limit: int) -> list[int]:
    """Return the ids that have these words, and then those whose words start with them.

    The index holds stems. So "cars" must not be a prefix, which would be "car", and "shoppi" can
    find "shopping" only by its start, "shop". That is tried last.
    """
    words = [word for word in words if any(map(str.isalnum, word))]
    stem = stemmer_of("en")
    whole = [*map(_quoted, words)]
    begun = [
        _quoted(w) + "*" * (_is_prefix(w) and (stem(w.lower()) == w.lower() or not w.isascii()))
        for w in words
    ]
    ids = _ranked(db, index, whole, limit)
    if len(ids) < limit and begun != whole:
        ids = [*dict.fromkeys(ids + _ranked(db, index, begun, limit))][:limit]
    starts = ([w[:n] for n in range(max(len(w) - 3, _SHORTEST_STEM), len(w))] for w in words)
    unfinished = [
        f"({' OR '.join([_quoted(word) + '*' * _is_prefix(word), *map(_quoted, its_starts)])})"
        for word, its_starts in zip(words, starts, strict=True)
    ]
    unfinished[:-1] = begun[:-1]
    return ids or (_ranked(db, index, unfinished, limit) if begun[-1:] != whole[-1:] else [])


def _quoted(word: str) -> str:
    """Return a word as a phrase, in which nothing is FTS5 syntax."""
    return '"' + as_indexed(word).replace('"', '""') + '"'


def _ranked(db: Database, index: str, phrases: list[str], limit: int) -> list[int]:
    if not phrases:
        return []
    rows = db.execute(
        f"""SELECT id FROM (
            SELECT rowid AS id, bm25({index}, 2, 2, 1) AS distance FROM {index}
            WHERE {index} MATCH ? ORDER BY rowid DESC LIMIT ?
        ) ORDER BY distance, id LIMIT ?""",
        [" AND ".join(phrases), _MATCHES_RANKED, limit],
    )
    return [row_id for (row_id,) in rows]


def _matching_pages(db: Database, words: list[str], limit: int) -> list[FoundPage]:
    rows = db.execute(
        """SELECT url, name, title FROM json_each(?) CROSS JOIN pages ON pages.id = value
        JOIN sites ON sites.id = site_id ORDER BY key""",
        [json.dumps(_matching_ids(db, "page_words", words, limit))],
    )
    return [FoundPage(*row) for row in rows]


def _matching_sections(db: Database, words: list[str], limit: int) -> list[FoundSection]:
    rows = db.execute(
        """SELECT s.id, name, label FROM json_each(?) CROSS JOIN sections AS s ON s.id = value
        JOIN trees ON trees.id = s.tree JOIN sites ON sites.id = site_id AND sites.tree = s.tree
        WHERE sites.pages ORDER BY key""",
        [json.dumps(_matching_ids(db, "section_words", words, limit))],
    )
    return [FoundSection(*row) for row in rows]


def _is_prefix(word: str) -> bool:
    ending = word[-_SHORTEST_PREFIX:]
    return not word.isascii() or (len(ending) == _SHORTEST_PREFIX and ending.isalnum())


def _matching_topics(db: Database, words: list[str]) -> list[DomainSummary]:
    """Return the topics with all these words. Those that match by their label come first."""
    wanted = _words_of(" ".join(words))

    def has_all(*texts: str) -> bool:
        held = _words_of(" ".join(texts))
        return all(any(w.startswith(word) or f"{w}s" == word for w in held) for word in wanted)

    topics = list_topics(db).topics if wanted else []
    found = [topic for topic in topics if has_all(topic.label, *topic.terms, *topic.field_labels)]
    return sorted(found, key=lambda topic: (not has_all(topic.label), -topic.size))


def _words_of(text: str) -> list[str]:
    return re.findall(r"\w+", folded(text))


def _matching_sites(db: Database, words: list[str], limit: int) -> list[SiteSummary]:
    """Return the sites whose names hold the words, shortest first, so an exact match leads."""
    if not words:
        return []
    has_all = " AND ".join(["instr(name, ?)"] * len(words))
    return site_summaries(
        db,
        f"""id IN (SELECT id FROM sites WHERE {has_all} AND pages > 0
        ORDER BY length(name), name LIMIT ?) ORDER BY length(name), name""",
        [*map(str.lower, words), limit],
    )
