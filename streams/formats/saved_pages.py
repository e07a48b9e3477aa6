"""A site saved as files, as `wget --mirror` leaves it: a folder per host, and a file per URL.

This tells its pages from the other files that crawlers and browsers leave beside them.
"""

import os
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from formgrove.streams.decoding.text import valid_unicode

if TYPE_CHECKING:
    from tldextract import TLDExtract

SNIFF_BYTES = 4096

_INDEX = "index.html"
_LOCAL_HOST = re.compile(r"(localhost|\d{1,3}(\.\d{1,3}){3})(:\d+)?|[\w.-]+:\d{2,5}")
_DOTTED_NAME = re.compile(r"([\w-]+\.)+[\w-]+")
_RESERVED_SUFFIXES = ("example", "test", "invalid", "localhost", "local", "internal", "lan")
# ACHE names a file after its whole URL, or after the URL's SHA-256.
_ENCODED_URL = re.compile(r"https?%3A%2F%2F")
_CRAWL_FILE_NAME = re.compile(
    r"(?i)https?%3A.*|[0-9a-f]{64}|.*\.(json|jsonl|jl|ndjson|har|warc|wacz|deflate|mht|mhtml)(\.\w+)?"
)
_CRAWLEE_STORES = ("request_queues", "key_value_stores")
_HTML_NAME = re.compile(r"(?i)\.[sx]?html?$")
_HTML_START = re.compile(
    rb"(?is)(?:\xef\xbb\xbf)?(?>(?:\s|<\?.*?>|<!--.*?-->)*)<(?:!doctype\s+html|html|head|body|title"
    rb"|meta|link|base|script|style|form|input|table|div|span|font|center|frameset|iframe|img"
    rb"|header|nav|main|section|article|ul|h[1-6]|br|a|b|p)[\s>/]"
)
_NOT_A_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*[{\[]|WARC/|\x1f\x8b|%PDF-")


def is_page(path: Path, head: bytes) -> bool:
    """Whether a file is HTML: by content first, since a URL need not end in `.html`."""
    if _HTML_START.match(head) or re.match(rb"HTTP/[\d.]+ \d{3}", head):
        return True
    return bool(_HTML_NAME.search(path.name)) and not _NOT_A_PAGE.match(head)


def page_url(path: Path, root: Path) -> str | None:
    """The URL that a file was saved from, or None if no folder is named after a host."""
    if _ENCODED_URL.match(path.name):
        return valid_unicode(unquote(path.name))
    if (host := _host_folder(path, root)) is None:
        return None
    path = _absolute(path)
    # wget adds ".1" to a page whose name a folder has taken.
    if path.suffix == ".1" and path.with_suffix("").is_dir():
        path = path.with_suffix("")
    name, mark, query = path.name.partition("?")
    steps = (*path.parent.relative_to(host).parts, "" if name == _INDEX else name)
    address = "/".join(map(_escape, steps)) + mark + _escape(query, also_safe="?")
    return f"{_scheme(host)}://{host.name}/{address}"


def is_asset(path: Path, root: Path) -> bool:
    """Whether a file that is not a page is part of a saved site: an index page is above it."""
    if (host := _host_folder(path, root)) is None:
        return False
    return any(
        (folder / _INDEX).is_file()
        for folder in _absolute(path).parents
        if folder.is_relative_to(host) and folder.is_relative_to(_absolute(root))
    )


def may_be_asset(path: Path, root: Path) -> bool:
    """Whether a file is under a host's folder, and is not named like a crawl file."""
    return (
        path != root
        and not _CRAWL_FILE_NAME.fullmatch(path.name)
        and _host_folder(path, root) is not None
    )


def is_part_of_saved_page(path: Path) -> bool:
    """Whether a file is in the folder, such as `Books_files`, that "Save as" puts beside a page."""
    folder = re.fullmatch(
        r"(.+)[_-](?:files|Dateien|fichiers|archivos|bestanden)", path.parent.name
    )
    pages = (path.parent.with_name(folder[1] + end) for end in (".html", ".htm")) if folder else ()
    return any(page.is_file() for page in pages)


def is_crawlee_state(path: Path, root: Path) -> bool:
    """Whether a file that was found under `root` is Crawlee's own, and holds no page."""
    store = path.parent.parent
    return path != root and (
        path.name.endswith("__metadata__.json")
        or (store.name in _CRAWLEE_STORES and store.parent.is_relative_to(root))
    )


def is_backup(path: Path) -> bool:
    """Whether a file is the copy that `wget --backup-converted` keeps beside a page."""
    return path.suffix == ".orig" and path.with_suffix("").is_file()


def _host_folder(path: Path, root: Path) -> Path | None:
    """The outermost host from the root down, else the nearest one above the root."""
    top = _absolute(root)
    folders = _absolute(path).parents
    inside = [folder for folder in reversed(folders) if folder.is_relative_to(top)]
    above = [folder for folder in folders if folder not in inside]
    host = next((folder for folder in inside + above if _site_of(folder.name)), None)
    # People run wget in a folder that they have named after the site.
    if host == top and len(inside) > 1 and _site_of(inside[1].name) == _site_of(top.name):
        return inside[1]
    return host


def _site_of(name: str) -> str:
    """The registered domain in a folder's name. Empty for a name such as `crawl.old`."""
    if _LOCAL_HOST.fullmatch(name):
        return name
    return _suffixes()(name).top_domain_under_public_suffix if _DOTTED_NAME.fullmatch(name) else ""


@cache
def _suffixes() -> "TLDExtract":
    from tldextract import TLDExtract  # Slow to import, and most crawls never need it.

    return TLDExtract(suffix_list_urls=(), cache_dir=None, extra_suffixes=_RESERVED_SUFFIXES)


def _scheme(host: Path) -> str:
    if host.parent.name in ("http", "https"):  # wget --protocol-directories
        return host.parent.name
    return "http" if _LOCAL_HOST.fullmatch(host.name) and not host.name.endswith("443") else "https"


def _escape(name: str, also_safe: str = "") -> str:
    """Turn a saved file's name back into part of a URL.

    wget decodes a URL's escapes, but for those of "/" and control characters.
    """
    escaped = quote(os.fsencode(name), safe="!$&'()*+,:;=@[]" + also_safe)
    return re.sub("%25(2F|[01][0-9A-F])", r"%\1", escaped)


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
