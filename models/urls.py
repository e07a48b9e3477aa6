"""When two addresses mean the same page, site or owner."""

import functools
import re
from collections.abc import Callable

import ada_url

NORMALISER_VERSION = 1
MAX_URL_LENGTH = 8192

# Parameters that name the visitor or the campaign, and never the content.
_VISITOR_PARAMETER = re.compile(
    r"(?:utm_\w+|[gd]clid|[gw]braid|fbclid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hs(?:enc|mi)"
    r"|jsessionid|phpsessid|aspsessionid\w*|session_?id|cfid|cftoken|oscsid|zenid)(?:=|$)"
    r"|sid=[0-9a-f]{26,}$",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*|/\((?:[A-Z]\([\w-]+\))+\)(?=/)", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9_~-]")
_FOLDER_ENDING = re.compile(r"/(?:(?:index|default)\.(?:s?html?|php|aspx?|jsp))?$", re.IGNORECASE)
# Most links are written as the URL standard would leave them, and need not be parsed.
_PLAIN_LINK = re.compile(
    r"(?:(?P<host>https?://(?:(?!xn--)[a-z0-9-]++\.)++[a-z]++)(?=/)|(?P<relative>[\w~-][\w.~-]*+))?"
    r"(?:/[\w~+,=-][\w.~+,=-]*+)*+/?(?P<query>\?[\w.~+,=&%/:-]*+)?",
    re.ASCII,
)

# Between `//` and `@`. A password may hold what would end an authority, unless it reads as a port.
_USER_INFO = re.compile(r"(?<=//)(?:[^\s/?#:\[]*:(?!\d*[/?#])(?:(?!//)\S)*|[^\s/?#]*)@")
_PASSWORD_WITHOUT_SCHEME = re.compile(r"(?<=:)[^\s/:@]+@")


def without_credentials(text: str) -> str:
    """Hide the user name and password of each URL in `text`, be it a valid URL or not.

    >>> without_credentials("no ftp://me:secret@a.example/ here")
    'no ftp://***@a.example/ here'
    """
    return _PASSWORD_WITHOUT_SCHEME.sub("***@", _USER_INFO.sub("***@", text))


def normalise_url(url: str) -> str:
    """Return the form of `url` that keys a page. Raises ValueError unless it is http(s).

    >>> normalise_url("HTTP://Example.org:80/a/../b?utm_source=x&id=3#top")
    'http://example.org/b?id=3'
    """
    if len(url) > MAX_URL_LENGTH:
        raise ValueError(f"the URL is longer than the limit of {MAX_URL_LENGTH} characters")
    try:
        normalised = _tidy(ada_url.normalize_url(url))
    except ValueError:
        normalised = None
    if normalised is None:
        raise ValueError(f"{without_credentials(url)[:200]!r} is not an absolute http or https URL")
    if len(normalised) > MAX_URL_LENGTH:
        raise ValueError(
            f"escaped, the URL is longer than the limit of {MAX_URL_LENGTH} characters"
        )
    return normalised


def resolver(base: str) -> Callable[[str], str | None]:
    """Return a function from an href to its normalised URL, or to None if it has none."""
    origin = base[: base.index("/", 8)]
    folder = base[: base.partition("?")[0].rindex("/") + 1]

    def resolve(href: str) -> str | None:
        if len(href) > MAX_URL_LENGTH:
            return None
        if (plain := _PLAIN_LINK.fullmatch(href)) and href[:1] not in "?":
            host, relative, query = plain.groups()
            url = href if host else (folder if relative else origin) + href
            return _tidy(url) if query else url
        try:
            return _tidy(ada_url.join_url(base, href))
        except ValueError:
            return None

    return resolve


def match_key(url: str) -> str:
    """Reduce a normalised URL to what a link must share with a page to point at it.

    >>> match_key("https://www.example.org/books/index.html")
    'example.org/books'
    """
    address, mark, query = url.partition("://")[2].removeprefix("www.").partition("?")
    return _FOLDER_ENDING.sub("", address) + mark + query


def site_of(url: str) -> str:
    """Return a normalised URL's host, less its port and a leading `www.`."""
    return site_of_key(url.split("/", 3)[2].removeprefix("www."))


def site_of_key(key: str) -> str:
    """Return the site of a `match_key`."""
    authority = key.partition("/")[0].partition("?")[0]
    return authority if authority.endswith("]") else authority.rsplit(":", 1)[0]


def path_of(url: str) -> str:
    """Return a normalised URL's path."""
    return url[url.index("/", 8) :].partition("?")[0]


@functools.lru_cache(maxsize=1 << 16)
def owner_of(site: str) -> str:
    """Return the registrable domain: `shop.example.co.uk` belongs to `example.co.uk`."""
    return _public_suffix_splitter()(site) or ".".join(site.split(".")[-2:])


@functools.cache
def _public_suffix_splitter() -> Callable[[str], str]:
    import tldextract  # Slow to import, and only rebuilds need it.

    split = tldextract.TLDExtract(
        suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True
    )

    def registrable(site: str) -> str:
        parts = split(site)
        return parts.top_domain_under_public_suffix or parts.ipv4

    return registrable


def _tidy(url: str) -> str | None:
    if not url.startswith(("http://", "https://")):
        return None
    address, _, query = url.partition("#")[0].partition("?")
    if "@" in address:
        scheme, _, authority, path = address.split("/", 3)
        address = f"{scheme}//{authority.rpartition('@')[2]}/{path}"
    if ";" in address or "(" in address:
        address = _SESSION_IN_PATH.sub("", address)
    if query:
        query = "&".join(p for p in query.split("&") if p and not _VISITOR_PARAMETER.match(p))
    url = f"{address}?{query}" if query else address
    return _ESCAPE.sub(_canonical_escape, url) if "%" in url else url


def _canonical_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()
