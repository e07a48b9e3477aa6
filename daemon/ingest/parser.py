"""The parsing process: HTML in, a page ready for the store out."""

import gc
import re

import zstandard
from msgspec import Struct

from formgrove.daemon.processes.children import answer_requests
from formgrove.daemon.store.pages.fetches import Extracted, digest_of, sighting_of
from formgrove.models.forms.source_key import SOURCE_KEY_VERSION
from formgrove.models.pages.extraction import extract_from_utf8
from formgrove.models.pages.features import EXTRACTOR_VERSION, PageFeatures
from formgrove.models.pages.languages import language_of_page
from formgrove.models.urls import NORMALISER_VERSION, match_key, site_of

VERSIONS = NORMALISER_VERSION, EXTRACTOR_VERSION, SOURCE_KEY_VERSION
# A page that links to fewer other sites than this is no hub, and rebuilds need not read it.
_FEWEST_OUTSIDE_SITES = 3
_OBJECTS_BETWEEN_COLLECTIONS = 5000
_OTHER_CHARSET = re.compile(rb"""(?i)charset\s*=\s*["']?(?!utf-?8)\w""")
_compress = zstandard.ZstdCompressor(level=1).compress


class ParseRequest(Struct, array_like=True):
    url: str
    html: bytes
    searchable: bool | None
    keep_html: bool
    charset: str | None = None


def parse(request: ParseRequest) -> Extracted:
    """Extract a page's forms, links and features from its HTML."""
    page = extract_from_utf8(request.url, request.html, request.searchable, request.charset)
    html = _compress(request.html) if request.keep_html else None
    return ready_to_store(page, digest_of_page(request), html, request.searchable)


def digest_of_page(request: ParseRequest) -> int:
    """Hash all that decides a page's features. UTF-8 counts only if the page says otherwise."""
    charset = request.charset or ""
    is_plain = charset == "utf-8" and not _OTHER_CHARSET.search(request.html, 0, 2048)
    given = f"{request.searchable}{'' if is_plain else charset}"
    return digest_of(request.url.encode(), given.encode(), request.html)


def ready_to_store(
    page: PageFeatures, digest: int, html: bytes | None, searchable: bool | None
) -> Extracted:
    """Return what the store needs of a page. `html` is compressed."""
    return Extracted(
        digest=digest,
        title=page.title,
        forms=[sighting_of(form, page.url) for form in page.forms],
        outside_links=_outside_links(page),
        features=page.to_bytes(),
        html=html,
        searchable=searchable,
        versions=VERSIONS,
        opensearch=page.opensearch,
        bot_check=page.bot_check,
        language=language_of_page(page) if page.forms else None,
        site_name=page.site_name,
        description=page.description,
        redirect=page.redirect,
        stands_for=page.stands_for,
    )


def _outside_links(page: PageFeatures) -> str:
    """Return the match keys of links to other sites, one a line, if the page may be a hub."""
    origin = page.url[: page.url.index("/", 8) + 1]
    sites = {link.url: site_of(link.url) for link in page.links if not link.url.startswith(origin)}
    own = site_of(page.url)
    if len(set(sites.values()) - {own}) < _FEWEST_OUTSIDE_SITES:
        return ""
    return "\n".join(match_key(url) for url, site in sites.items() if site != own)


if __name__ == "__main__":
    gc.freeze()  # Collections then pass over all that the imports made.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    answer_requests(list[ParseRequest], lambda requests: [*map(parse, requests)])
