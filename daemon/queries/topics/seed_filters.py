"""Links that are no use as seeds: those on nearly every site, and variants of crawled pages."""

import re
from collections import Counter
from urllib.parse import parse_qsl, unquote

from sqlite_utils import Database

from formgrove.daemon.store.pages.aliases import find_linked_page
from formgrove.daemon.store.pages.features import read_features
from formgrove.models.urls import match_key, owner_of, site_of

_SITES_SAMPLED = 300
# Far more sites link to a social network than to any database.
_FEWEST_LINKING, _LEAST_LINKING_SHARE = 3, 0.03
# Publishing systems put a page's other renderings one step below it.
_RENDERING = re.compile(r"/(?:amp|atom|embed|feed|print|rss|trackback)/?$", re.IGNORECASE)


def owners_linked_everywhere(db: Database) -> set[str]:
    """Return the registrable domains that many of the sites with a source link to, by a sample."""
    sample = db.execute(
        """SELECT name, (SELECT min(page_id) FROM sources JOIN source_pages
            ON source_id = sources.id AND page_id = front_page WHERE site_id = sites.id)
        FROM sites WHERE sources ORDER BY id * 2654435761 % 4294967296 LIMIT ?""",
        [_SITES_SAMPLED],
    )
    pages = {owner_of(site): page_id for site, page_id in sample if page_id}
    linking: Counter[str] = Counter()
    for owner, page_id in pages.items():
        sites = {site_of(link.url) for link in read_features(db, page_id).links}
        linking.update({*map(owner_of, sites)} - {owner})
    least = max(_FEWEST_LINKING, _LEAST_LINKING_SHARE * len(pages))
    return {owner for owner, count in linking.items() if count >= least}


def is_variant_of_crawled(db: Database, url: str, hub: str) -> bool:
    """Whether a link is a stored page in another form, or passes on a stored page's address.

    Links that reply to a comment, print, sort or share are such. A link to a site's root is neither
    unless the site has a source: `/?page_id=12` is a page of its own, and `/?ref=…` a new site.
    """
    address, _, query = url.partition("#")[0].partition("?")
    original, is_rendering = _RENDERING.subn("", address)
    if is_rendering and find_linked_page(db, match_key(original)):
        return True
    if not query:
        return False
    is_root, sites = "/" not in match_key(address), db.table("sites")
    is_open_root = is_root and not sites.count_where("name = ? AND sources", [site_of(url)])
    parameters = query.split("&")[:10]
    passed_on = (value for _, value in parse_qsl("&".join(parameters)) if "://" in value)
    if not is_open_root and (
        match_key(hub) in unquote(unquote(query))
        or any(find_linked_page(db, match_key(value)) for value in passed_on)
    ):
        return True
    shorter = [parameters[:at] for at in range(is_open_root, len(parameters))]
    shorter += [parameters[:at] + parameters[at + 1 :] for at in range(len(parameters) - 1)]
    urls = (f"{address}?{'&'.join(kept)}".removesuffix("?") for kept in shorter)
    return any(find_linked_page(db, match_key(url)) for url in urls)
