"""Where to crawl next for one domain: its best hubs, and their links that are not yet crawled."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from sqlite_utils import Database

from formgrove.daemon.answers.domains import SeedHub, SeedLink, Seeds
from formgrove.daemon.queries.topics import seed_filters
from formgrove.daemon.queries.topics.domains import domain_of
from formgrove.daemon.store.pages.aliases import find_linked_page
from formgrove.daemon.store.pages.features import read_features
from formgrove.daemon.store.pages.hubs import find_hubs, sources_cited_by
from formgrove.daemon.store.state import read_state
from formgrove.models.pages.features import PageFeatures
from formgrove.models.urls import match_key, owner_of, path_of, site_of, site_of_key

_FEWEST_OWNERS = 2
_CANDIDATES_PER_HUB = 5
# Links that are in no list with a known source: to another site, and to the hub's own.
_STRAY_WEIGHT, _OWN_SITE_WEIGHT = 0.5, 0.1
_ASSET = re.compile(
    r"""\.(a?png|avif|bmp|gif|ico|jpe?g|svgz?|tiff?|webp|psd|css|m?js|json|xml|rss|atom|txt|[ct]sv
    |woff2?|[ot]tf|eot|aac|avi|flac|flv|m4[av]|mkv|mov|mp[34g]|mpeg|og[gv]|swf|wav|webm|wm[av]
    |pdf|e?ps|epub|rtf|docx?|xlsx?|pptx?|od[pst]|ics|7z|bz2|t?gz|rar|tar|xz|zip|zst
    |apk|bin|deb|dmg|exe|iso|jar|msi|pkg|rpm|whl)$""",
    re.IGNORECASE | re.VERBOSE,
)


def find_seeds(db: Database, domain_id: int, hubs: int = 20, limit: int = 1000) -> Seeds:
    domain_id, state = domain_of(db, domain_id), read_state(db)
    query = """SELECT source_id, name FROM assignments JOIN sources ON sources.id = source_id
        JOIN sites ON sites.id = site_id WHERE domain_set = ? AND domain_id = ?"""
    members: dict[int, str] = dict(db.execute(query, [state.domain_set, domain_id]))
    evidence = _Evidence(db, members)
    rated = [_rate(db, evidence, *hub) for hub in _candidates(db, members, hubs)]
    rated.sort(key=lambda pair: (-pair[0].sites * pair[0].share, -pair[0].sites))
    misses: dict[str, float] = defaultdict(lambda: 1.0)
    first_link: dict[str, tuple[str, str]] = {}
    for hub, page_id in rated[:hubs]:
        chances = _chances(db, evidence, read_features(db, page_id), hub.share) if page_id else ()
        for key, (url, chance) in {match_key(url): (url, c) for url, c in chances}.items():
            misses[key] *= 1 - chance
            first_link.setdefault(key, (url, hub.url))
    best = sorted(misses, key=misses.__getitem__)[:limit]
    links = [SeedLink(*first_link[key], round(1 - misses[key], 4)) for key in best]
    return Seeds(domain_id, [hub for hub, _ in rated[:hubs]], links, state.generation)


def anchors_of(db: Database, seeds: Sequence[SeedLink]) -> list[str]:
    """Return each link's text on its hub."""
    anchors: dict[str, str] = {}
    for hub in {seed.hub for seed in seeds}:
        if page_id := find_linked_page(db, match_key(hub)):
            anchors |= {link.url: link.anchor for link in read_features(db, page_id).links}
    return [anchors.get(seed.url, "") for seed in seeds]


class _Evidence:
    """What links are known to lead to. Each owner counts once, however many forms it has."""

    def __init__(self, db: Database, members: dict[int, str]) -> None:
        self._cited = functools.cache(functools.partial(sources_cited_by, db))
        self._members = members
        self._db = db

    @functools.cached_property
    def linked_everywhere(self) -> set[str]:
        return seed_filters.owners_linked_everywhere(self._db)

    def owners(self, hub: str, keys: Iterable[str]) -> tuple[set[str], set[str]]:
        """Return those with a source in the domain, and those with any source."""
        cited = {(i, owner_of(site)) for key in keys for i, site in self._cited(key)}
        others = {(i, owner) for i, owner in cited if owner != owner_of(site_of(hub))}
        return {o for i, o in others if i in self._members}, {o for _, o in others}


def _share(inside: set[str], known: set[str]) -> float:
    """Estimate the share of the known owners that are inside the domain.

    Laplace's rule of succession, so that 2 of 2 counts for less than 20 of 20.
    """
    return (len(inside) + 1) / (len(known) + 2)


def _candidates(db: Database, members: dict[int, str], hubs: int) -> Iterator[tuple[str, set[str]]]:
    """Give the URL of each hub that cites most of the domain's owners, and those owners."""
    sites = _with_sites_that_redirect_to(db, set(members.values()))
    owners = {
        key: {owner_of(members[source]) for source in cited if source in members}
        for key, cited in find_hubs(db, lambda target: site_of_key(target) in sites).items()
    }
    enough = [key for key in owners if len(owners[key]) >= _FEWEST_OWNERS]
    wanted = hubs * _CANDIDATES_PER_HUB
    for key in sorted(enough, key=lambda key: (-len(owners[key]), key)):
        if wanted and (url := _url_of_hub(db, key)):
            wanted -= 1
            yield url, owners[key]


def _with_sites_that_redirect_to(db: Database, sites: set[str]) -> set[str]:
    redirects = db.execute("SELECT match_key, redirect FROM tombstones WHERE redirect IS NOT NULL")
    hops = {(site_of_key(key), site_of(target)) for key, target in redirects}
    while more := {start for start, end in hops if end in sites} - sites:
        sites |= more
    return sites


def _url_of_hub(db: Database, key: str) -> str | None:
    """Return a hub's URL, or None if it is gone. One that only `backlinks` named is uncrawled."""
    [(stored, named)] = db.execute(
        """SELECT (SELECT max(url) FROM pages WHERE match_key = :key),
            (SELECT max(hub_url) FROM backlinks WHERE hub = :key)""",
        {"key": key},
    )
    return stored or (named and _uncrawled(db, named)) or None


def _rate(
    db: Database, evidence: _Evidence, url: str, owners: set[str]
) -> tuple[SeedHub, int | None]:
    page_id = find_linked_page(db, match_key(url))
    reported = db.execute("SELECT cited FROM backlinks WHERE hub = ?", [match_key(url)])
    keys = [key for (key,) in reported]
    if page_id:
        keys += [match_key(link.url) for link in read_features(db, page_id).links]
    _, known = evidence.owners(url, keys)
    share = round(_share(owners, known | owners), 4)
    return SeedHub(url, len(owners), share, crawled=page_id is not None), page_id


def _chances(
    db: Database, evidence: _Evidence, hub: PageFeatures, share: float
) -> Iterator[tuple[str, float]]:
    """Yield a hub's links, each with its chance of leading to a source of the domain.

    A link is judged by the list that it stands in, so a general directory still serves.
    """
    listed: dict[int, float] = {}
    for group in sorted(hub.link_groups, key=lambda group: -len(group.links)):
        keys = (match_key(hub.links[at].url) for at in group.links)
        inside, known = evidence.owners(hub.url, keys)
        if known:
            listed |= dict.fromkeys(group.links, _share(inside, known) if inside else 0)
    for at, link in enumerate(hub.links):
        owner = owner_of(site_of(link.url))
        weight = _OWN_SITE_WEIGHT if owner == owner_of(site_of(hub.url)) else _STRAY_WEIGHT
        is_furniture = link.in_margin or owner in evidence.linked_everywhere
        chance = listed.get(at, 0 if is_furniture else share * weight)
        url = chance and _uncrawled(db, link.url)
        if url and not seed_filters.is_variant_of_crawled(db, url, hub.url):
            yield url, chance


def is_asset(url: str) -> bool:
    return bool(_ASSET.search(path_of(url)))


def _uncrawled(db: Database, url: str) -> str | None:
    """Return where a link is known to end, unless that is stored, gone or an asset."""
    if find_linked_page(db, match_key(url)):
        return None
    visited = set()
    while url not in visited:
        visited.add(url)
        query = "SELECT url, redirect FROM tombstones WHERE match_key = ?"
        redirects = dict(db.execute(query, [match_key(url)]))
        if None in redirects.values():
            return None
        if url not in redirects and (not redirects or url in redirects.values()):
            return None if is_asset(url) else url
        url = redirects.get(url) or max(redirects.values())
    return None
