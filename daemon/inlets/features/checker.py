"""The process that checks workers' messages for entries that could harm the store or a rebuild.

It decodes every page's features, which takes too long for the process that writes.
"""

import re

import zstandard

from formgrove.daemon.inlets.features.messages import Fetched, Page, read_entry, split_entries
from formgrove.daemon.processes.children import answer_requests
from formgrove.models.pages.features import PageFeatures
from formgrove.streams import MAX_PAGE_BYTES

# What the models count on. Normalising again would be slow, and needn't give the same URL.
_NORMALISED = re.compile(r"https?://[^/\s]+/")
_MOST_OCCURRENCES = 2**31 - 1


def check(message: bytes) -> list[str | None]:
    """Return, for each entry of a message, why it is refused, or None."""
    faults: list[str | None] = []
    for raw in split_entries(message):
        try:
            if isinstance(entry := read_entry(raw), Fetched):
                _check_fetch(entry)
            faults.append(None)
        except ValueError as fault:
            faults.append(str(fault))
    return faults


def _check_fetch(entry: Fetched) -> None:
    urls = [*entry.redirected_from, *entry.backlinks]
    if entry.redirect is not None:
        urls.append(entry.redirect)
    # A failed fetch may have no URL, and then it changes nothing.
    if entry.url or entry.page or entry.gone or entry.withheld or urls:
        _check_urls([entry.url, *urls])
    if bool(entry.page) == bool(entry.skipped):
        raise ValueError("it needs either a page or a reason to be skipped")
    if entry.page and entry.page.html is not None:
        _check_html(entry.page.html)
    if entry.page:
        _check_features(entry.url, entry.page)


def _check_features(url: str, page: Page) -> None:
    features = PageFeatures.from_bytes(page.features)
    if features.url != url:
        raise ValueError("its features are another page's")
    if [form.key for form in features.forms] != [form.key for form in page.forms]:
        raise ValueError("its forms differ from those in its features")
    _check_urls([link.url for link in features.links])
    for group in features.link_groups:
        if not group.links or min(group.links) < 0 or max(group.links) >= len(features.links):
            raise ValueError("a group of links names none, or one that the page lacks")
    said = features.position
    named = [*features.link_order, *said.current, *said.nested, *said.nested.values()]
    if not all(
        at is None or 0 <= at < len(features.links) for at in [*named, *{*said.lists} - {-1}]
    ):
        raise ValueError("the order or nesting of its links names one that the page lacks")
    for counts in filter(None, (*features.words.values(), *(f.words for f in features.forms))):
        if min(counts.values()) < 1 or max(counts.values()) > _MOST_OCCURRENCES:
            raise ValueError("a word's count is impossible")


def _check_urls(urls: list[str]) -> None:
    if not all(map(_NORMALISED.match, urls)):
        raise ValueError("a URL is not an absolute http or https one")


def _check_html(html: bytes) -> None:
    try:
        if zstandard.frame_content_size(html) > MAX_PAGE_BYTES:
            raise ValueError("its HTML is over the limit for one page")
        zstandard.decompress(html)
    except zstandard.ZstdError as error:
        raise ValueError(f"its HTML can't be decompressed: {error}") from error


if __name__ == "__main__":
    answer_requests(bytes, check)
