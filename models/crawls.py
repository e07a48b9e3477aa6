"""From a crawl's records to its sources."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

from msgspec.structs import replace

from formgrove.models.forms.form import Form
from formgrove.models.forms.source_key import (
    FEWEST_TO_UNITE,
    MOST_SOURCES_OF_A_SITE,
    is_address_family,
    preference_of,
)
from formgrove.models.pages.extraction import extract
from formgrove.models.pages.features import PageFeatures
from formgrove.models.source import OTHER_PAGES, Source
from formgrove.models.urls import site_of

_PAGES_PER_SOURCE = 20
_WHOLE_PAGE_STATUSES = (200, 203)


class Record(Protocol):
    """A `CrawlRecord` or `BadRecord`. The models can't import those from `formgrove.streams`."""

    @property
    def url(self) -> str | None: ...


class _Fetch(NamedTuple):
    """One fetch of a page. Two are compared by date, and then by features."""

    fetched_at: float
    features: bytes
    """Compressed, and empty for a page without forms."""
    forms: list[Form]
    """Without their fields and words."""
    title: str


def sources_of(records: Iterable[Record | Mapping[str, Any]]) -> list[Source]:
    """Return a crawl's sources: one for each searchable form of a site, however often repeated.

    A record is what `read_files` yields, or a mapping with `url`, `html` and optionally
    `searchable`. Bad records, failed or truncated fetches, replies to a POST, bot checks and pages
    that `extract` refuses are passed over. Of several fetches of one URL, the latest counts.

    A source has the mean text of up to 20 of its pages. The result is sorted by URL, and is the
    same for any order of records. Memory grows with the compressed features of pages with forms.

    >>> box = "<form action=/find><input type=search name=q></form>"
    >>> urls = "https://a.example/", "https://a.example/about", "https://b.example/"
    >>> [source.url for source in sources_of({"url": url, "html": box} for url in urls)]
    ['https://a.example/', 'https://b.example/']
    """
    fetches: dict[str, _Fetch] = {}
    for record in records:
        if found := _read(record):
            url, fetch = found
            fetches[url] = max(fetch, fetches.get(url, fetch), key=lambda each: each[:2])

    sightings = sorted(
        (preference_of(form), _hash_of(url), url, rank)
        for url, fetch in fetches.items()
        for rank, form in enumerate(fetch.forms)
    )
    keys = _source_keys_of([fetches[url].forms[rank] for *_, url, rank in sightings])
    forms_by_key: dict[str, dict[str, int]] = {}
    sources_of_site: Counter[str] = Counter()
    for key, (*_, url, rank) in zip(keys, sightings, strict=True):
        if key not in forms_by_key and sources_of_site[site_of(url)] < MOST_SOURCES_OF_A_SITE:
            sources_of_site[site_of(url)] += 1
            forms_by_key[key] = {}
        if key in forms_by_key and len(forms_by_key[key]) < _PAGES_PER_SOURCE:
            forms_by_key[key].setdefault(url, rank)

    shortest: dict[str, list[str]] = defaultdict(list)
    for url in sorted(fetches, key=lambda url: (len(url), url)):
        shortest[site_of(url)].append(url)

    sources = []
    for forms in forms_by_key.values():
        pages = [PageFeatures.from_bytes(fetches[url].features) for url in forms]
        source = Source.of(pages[0].forms[forms[pages[0].url]], pages)
        titles = (fetches[url].title for url in shortest[site_of(source.url)][:OTHER_PAGES])
        sources.append(source.with_titles(titles))
    return sorted(sources, key=lambda source: source.url)


def _read(record: Record | Mapping[str, Any]) -> tuple[str, _Fetch] | None:
    """Return a record's normalised URL and what it holds, or None if it holds no page."""
    if isinstance(record, Mapping):
        url, html, get = record["url"], record["html"], record.get
    elif isinstance(record, str | bytes):
        raise TypeError("sources_of takes crawl records, such as read_files yields, and not text")
    else:
        url, html, get = record.url, getattr(record, "html", None), partial(getattr, record)
    if not html or get("error", None) or get("status", 200) not in _WHOLE_PAGE_STATUSES:
        return None
    if get("request_method", "GET") != "GET" or get("html_truncated", False):
        return None
    try:
        page = extract(url or "", html, searchable=get("searchable", None))
    except ValueError:
        return None
    if page.bot_check:
        return None
    date = get("fetched_at", None)
    return page.url, _Fetch(
        date if isinstance(date, int | float) else 0,
        page.to_bytes() if page.forms else b"",
        [replace(form, fields=[], words={}) for form in page.forms],
        page.title,
    )


def _hash_of(url: str) -> int:
    """Order pages as the daemon's store does, so that both sample the same ones."""
    return int.from_bytes(hashlib.sha256(url.encode() + b"\0").digest()[:8], signed=True)


def _source_keys_of(forms: Sequence[Form]) -> list[str]:
    """Return a key for each form, equal for one source's. The daemon does this page by page."""
    known = {form.key for form in forms}
    # A search box on its own results page is the box that the site's other pages show.
    keys = [form.addressed_key if form.addressed_key in known else form.key for form in forms]
    members: dict[str, set[str]] = defaultdict(set)
    for form, key in zip(forms, keys, strict=True):
        for family in form.families:
            members[family].add(key)

    successors: dict[str, str] = {}

    def current(key: str) -> str:
        while key in successors:
            key = successors[key]
        return key

    for family, its_keys in members.items():
        if is_address_family(family):
            successors[family] = min(its_keys)
        elif len(its_keys) >= FEWEST_TO_UNITE[family[0]]:
            kept, *others = sorted(set(map(current, its_keys)))
            successors |= dict.fromkeys(others, kept)
    return [current(key) for key in keys]
