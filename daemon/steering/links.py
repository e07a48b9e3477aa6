"""Scoring unfetched links, by how likely each is to lead to a new source on target."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct, field
from sqlite_utils import Database

from formgrove.daemon.answers.crawls import Relevance, ScoredLink, Verdict
from formgrove.daemon.errors import NotFound
from formgrove.daemon.queries.topics.seeds import is_asset
from formgrove.daemon.steering.paths import PathTeacher
from formgrove.daemon.steering.targets import Targets, telling_words
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.pages.aliases import find_page
from formgrove.daemon.store.pages.features import read_features
from formgrove.models.forms.form import Form
from formgrove.models.meaning.passages import passages_of
from formgrove.models.source import Source
from formgrove.models.steering.targets import Evidence, Target, link_passages
from formgrove.models.urls import normalise_url, site_of

# A site is exhausted after this many pages for each of its sources, or with none.
_PAGES_FOR_EACH_SOURCE, _PAGES_FOR_A_FIRST_SOURCE = 3, 15
# Even a new site that is on target has yet to give up its form.
_NEW_SITE_SHARE = 0.6
_LEAST_RELEVANCE = 0.15
_PAGES_REMEMBERED = 5000
_PAGES_AT_ONCE = 50
_SITES = """SELECT name, pages, sources,
    (SELECT id FROM pages WHERE site_id = sites.id ORDER BY length(url), url LIMIT 1),
    (SELECT meaning FROM sources JOIN meanings ON source_id = sources.id WHERE site_id = sites.id)
    FROM sites WHERE pages AND name IN (SELECT value FROM json_each(?))"""


class Link(Struct):
    url: str
    text: str | None = None
    context: str | None = None
    origin: str | None = field(name="from", default=None)


class _Site(NamedTuple):
    pages: int
    sources: int
    evidence: Evidence
    relevance: float

    @property
    def verdict(self) -> Verdict:
        if self.relevance < _LEAST_RELEVANCE:
            return "off_target"
        most = self.sources * _PAGES_FOR_EACH_SOURCE or _PAGES_FOR_A_FIRST_SOURCE
        return "exhausted" if self.pages >= most else "promising"


class LinkScorer:
    """A link to an unknown site is judged by its topic, and any other by its way to a form."""

    def __init__(self, store: Store, targets: Targets) -> None:
        self._store = store
        self._targets = targets
        self._teacher = PathTeacher()
        self._pages: dict[tuple[int, bool], Evidence] = {}

    async def score(self, target: Target, links: Sequence[Link]) -> list[ScoredLink]:
        urls = [_normalised(link.url) for link in links]
        origins = {origin: _site_named(origin) for origin in {link.origin for link in links}}
        names = [url and site_of(url) for url in urls]
        fetched = await self._store.read(self._learn_and_look_up, urls)
        sites = await self._sites(target, {*names, *origins.values()})
        outward = {
            at: link_passages(urls[at], link.text or "", link.context or "")
            for at, link in enumerate(links)
            if urls[at] and names[at] not in sites and names[at] != origins[link.origin]
        }
        meanings = dict(zip(outward, await self._targets.encode([*outward.values()]), strict=True))
        scored = []
        for at, (link, url) in enumerate(zip(links, urls, strict=True)):
            site, origin = sites.get(names[at]), sites.get(origins[link.origin])
            if url in fetched:
                score, reason = 0.0, "it is fetched already, or blocked"
            elif not url or is_asset(url):
                score, reason = 0.0, "it is no web page"
            elif at in outward:
                evidence = Evidence(" ".join(outward[at]), meanings[at])
                score = target.promise(evidence, origin and origin.evidence)
                reason = f"a new site, which seems {'on' if score >= 0.5 else 'off'} target"
                score *= _NEW_SITE_SHARE
            else:
                score, reason = self._within_site(target, site, url, link.text or "")
            scored.append(ScoredLink(link.url, round(score, 6), reason, site and site.verdict))
        return scored

    async def relevance(self, target: Target, url: str) -> Relevance:
        if (page_id := await self._store.read(find_page, url)) is None:
            raise NotFound(f"no page is stored for {url}")
        [page] = await self._evidence(target, [page_id])
        url = (await self._store.read(read_features, page_id)).url
        [site] = (await self._sites(target, [site_of(url)])).values()
        figures = round(target.relevance(page), 4), site_of(url), round(site.relevance, 4)
        return Relevance(url, *figures, site.verdict)

    def _within_site(
        self, target: Target, site: _Site | None, url: str, text: str
    ) -> tuple[float, str]:
        chance = self._teacher.paths.chance(url, text)
        way = f"{'likely' if chance >= 0.5 else 'unlikely'} to lead to a form"
        if site is None:
            return chance / 2, way
        # A portal is off target as a whole, and may yet have a part that is on it.
        named = 0 if site.sources or site.relevance >= 0.5 else target.share_of_words(text)
        # Some link of a site on target is a surer thing than a guess at a new site.
        score = max(chance ** (1 / 3) * site.relevance, named / 2)
        score /= (1 + site.pages / _PAGES_FOR_A_FIRST_SOURCE) * (1 + 3 * site.sources)
        return score, f"{way}, on a site that is {site.verdict.replace('_', ' ')}"

    async def _sites(self, target: Target, names: Iterable[str]) -> dict[str, _Site]:
        """Judge each stored site by a source's meaning, or else by its shortest URL's page."""
        wanted = json.dumps([*names])
        rows = await self._store.read(lambda db: db.execute(_SITES, [wanted]).fetchall())
        unknown = [page for *_, page, meaning in rows if not (meaning and target.has_meaning)]
        pages = dict(zip(unknown, await self._evidence(target, unknown), strict=True))
        sites = {}
        for name, n_pages, n_sources, page, meaning in rows:
            evidence = pages.get(page) or Evidence("", meaning)
            sites[name] = _Site(n_pages, n_sources, evidence, target.relevance(evidence))
        return sites

    async def _evidence(self, target: Target, page_ids: list[int]) -> list[Evidence]:
        """Return what each stored page is about. It need have no form."""
        keys = [(page_id, target.has_meaning) for page_id in page_ids]
        found = {key: self._pages[key] for key in keys if key in self._pages}
        missing = [key for key in keys if key not in found]
        for start in range(0, len(missing), _PAGES_AT_ONCE):
            some = missing[start : start + _PAGES_AT_ONCE]
            pages = await self._store.read(_as_sources, [page_id for page_id, _ in some])
            meanings = await self._targets.encode([*map(passages_of, pages)])
            found |= zip(some, map(Evidence, map(telling_words, pages), meanings), strict=True)
        if len(self._pages) > _PAGES_REMEMBERED:
            self._pages.clear()
        self._pages |= found
        return [found[key] for key in keys]

    def _learn_and_look_up(self, db: Database, urls: list[str]) -> set[str]:
        """Return those of the URLs that are stored, known to be gone, or on a blocked site."""
        self._teacher.catch_up(db)
        wanted = "url IN (SELECT value FROM json_each(?1))"
        query = f"""SELECT url FROM pages WHERE {wanted}
            UNION ALL SELECT url FROM tombstones WHERE redirect IS NULL AND {wanted}"""
        sites = json.dumps([*{site_of(url) for url in urls if url}])
        blocks = "SELECT site FROM blocks WHERE site IN (SELECT value FROM json_each(?))"
        blocked = {site for (site,) in db.execute(blocks, [sites])}
        known = {url for (url,) in db.execute(query, [json.dumps(urls)])}
        return known | {url for url in urls if blocked and url and site_of(url) in blocked}


def _as_sources(db: Database, page_ids: list[int]) -> list[Source]:
    return [Source.of(Form("", "GET", [], {}), [read_features(db, id_)]) for id_ in page_ids]


def _normalised(url: str) -> str:
    with suppress(ValueError):
        return normalise_url(url)
    return ""


def _site_named(url: str | None) -> str:
    return site_of(normalised) if (normalised := _normalised(url or "")) else ""
