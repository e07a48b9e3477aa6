"""When two addresses mean the same page, site or owner."""

import functools
import re
from collections.abc import Callable
from typing import Any, TypeAlias

import ada_url

Resolver: TypeAlias = Callable[[str], str | None]
"""Gives an href's normalised URL, less any route, or else None."""

NORMALISER_VERSION = 3
MAX_URL_LENGTH = 8192

_CREDENTIAL_NAMES = "password|passwd|access_token|client_secret"
# Parameters that name the visitor or the campaign, and never the content.
_VISITOR_NAMES = (
    r"utm_\w+|[gd]clid|[gw]braid|fbclid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hs(?:enc|mi)"
    rf"|jsessionid|phpsessid|aspsessionid\w*|cftoken|oscsid|zenid|{_CREDENTIAL_NAMES}"
)
_VISITOR_PARAMETER = re.compile(f"(?:{_VISITOR_NAMES})(?:=|$)|sid=[0-9a-f]{{26,}}$", re.IGNORECASE)
# These may as well name a session of a parliament or a conference, or a custom field.
_MAYBE_VISITOR = re.compile(r"(session_?id|cfid)(?:=(.*))?", re.IGNORECASE)
_MAY_BE_DROPPED = re.compile(f"&(?:&|sid=|{_VISITOR_NAMES}|session_?id|cfid)", re.IGNORECASE)
# A long run with no break, a UUID, or letters and digits that take turns.
_TOKEN = re.compile(
    r"[^\W_]{20}|[0-9a-f]{12}|[0-9a-f]{8}-[0-9a-f]{4}-|(?:\d[a-z]{1,8}\d{0,8}){3}", re.IGNORECASE
)
# Scripts tell their pages apart by such a fragment. A bare `#!` or `#/` is the front page.
_ROUTE = re.compile(r"#[!/]+[^!/].*")
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*|/\((?:[A-Z]\([\w-]+\))+\)(?=/)", re.IGNORECASE)
# Capitals beyond ASCII are canonical already, and make up whole paths in many scripts.
_ESCAPE = re.compile(r"%(?![89A-F][0-9A-F])[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9_~-]")
_FOLDER_ENDING = re.compile(r"/(?:(?:index|default)\.(?:s?html?|php|aspx?|jsp))?$", re.IGNORECASE)
# Most links are written as the URL standard would leave them, and need not be parsed.
_PLAIN_LINK = re.compile(
    r"(?:(?P<host>https?://(?>(?:(?!xn--)[a-z0-9-]++\.)+)[a-z]++)(?=/)"
    r"|(?P<relative>[\w~-][\w.~-]*+))?"
    r"(?>(?:/[\w~+,=-][\w.~+,=-]*+)*)/?(?P<query>\?[\w.~+,=&%/:-]*+)?",
    re.ASCII,
)

# Between `//` and `@`. A password may hold what would end an authority, unless it reads as a port.
_USER_INFO = re.compile(r"(?<=//)(?:[^\s/?#:\[]*:(?!\d*[/?#])(?:(?!//)\S)*|[^\s/?#]*)@")
_PASSWORD_WITHOUT_SCHEME = re.compile(r"(?<=:)[^\s/:@]+@")
_CREDENTIAL_PARAMETER = re.compile(rf"([?&#](?:{_CREDENTIAL_NAMES})=)[^\s&#]+", re.IGNORECASE)


def without_credentials(text: str) -> str:
    """Hide the login and access token of each URL in `text`, be it a valid URL or not.

    >>> without_credentials("no ftp://me:secret@a.example/ here")
    'no ftp://***@a.example/ here'
    """
    text = _PASSWORD_WITHOUT_SCHEME.sub("***@", _USER_INFO.sub("***@", text))
    return _CREDENTIAL_PARAMETER.sub(r"\1***", text)


def normalise_url(url: str) -> str:
    """Return the form of `url` that keys a page. Raises ValueError unless it is http(s).

    >>> normalise_url("HTTP://Example.org:80/a/../b?utm_source=x&id=3#top")
    'http://example.org/b?id=3'
    >>> normalise_url("https://example.org/#!/maps")
    'https://example.org/#!/maps'
    """
    if len(url) > MAX_URL_LENGTH:
        raise ValueError(f"the URL is longer than the limit of {MAX_URL_LENGTH} characters")
    try:
        parsed = ada_url.normalize_url(url)
        normalised = (address := tidy(parsed)) and address + route_of(parsed)
    except ValueError:
        normalised = None
    if not normalised:
        raise ValueError(f"{without_credentials(url)[:200]!r} is not an absolute http or https URL")
    if len(normalised) > MAX_URL_LENGTH:
        raise ValueError(
            f"escaped, the URL is longer than the limit of {MAX_URL_LENGTH} characters"
        )
    return normalised


def route_of(url: str) -> str:
    """Return a URL's fragment, with its `#`, if scripts take it for a page's address. Else ''."""
    route = _ROUTE.match(url, url.find("#")) if "#" in url else None
    return route[0] if route else ""


def resolver(base: str) -> Resolver:
    base = base.partition("#")[0]
    origin = base[: base.index("/", 8)]
    folder = base[: base.partition("?")[0].rindex("/") + 1]

    def resolve(href: str) -> str | None:
        if len(href) > MAX_URL_LENGTH:
            return None
        if (plain := _PLAIN_LINK.fullmatch(href)) and href[:1] not in "?":
            host, relative, query = plain.groups()
            url = href if host else (folder if relative else origin) + href
            return tidy(url) if query else url
        try:
            return tidy(ada_url.join_url(base, href))
        except ValueError:
            return None

    return resolve


def match_key(url: str) -> str:
    """Reduce a normalised URL to what a link must share with a page to point at it.

    >>> match_key("https://www.example.org/books/index.html")
    'example.org/books'
    """
    url, fragment_mark, route = url.partition("#")
    address, mark, query = url.partition("://")[2].removeprefix("www.").partition("?")
    key = _FOLDER_ENDING.sub("", address) + mark + query
    return f"{key}/#{route}" if fragment_mark else key


def site_of(url: str) -> str:
    """Return a normalised URL's host, less its port and a leading `www.`."""
    return site_of_key(url.split("/", 3)[2].removeprefix("www."))


def site_of_key(key: str) -> str:
    """Return the site of a `match_key`."""
    authority = key.partition("/")[0].partition("?")[0]
    return authority if authority.endswith("]") else authority.rsplit(":", 1)[0]


def readable_site(site: str) -> str:
    """Return a site's name in its own script.

    >>> readable_site("xn--bcher-kva.example")
    'bücher.example'
    """
    try:
        return site.encode().decode("idna") if "xn--" in site else site
    except UnicodeError:
        return site


def is_home(url: str) -> bool:
    """Whether a normalised URL is its site's root, with no query."""
    return url.index("/", 8) == len(url) - 1


def path_of(url: str) -> str:
    """Return a normalised URL's path."""
    return url[url.index("/", 8) :].partition("#")[0].partition("?")[0]


@functools.lru_cache(maxsize=1 << 16)
def owner_of(site: str) -> str:
    """Return the registrable domain: `shop.example.co.uk` belongs to `example.co.uk`."""
    parts = _public_suffix_splitter()(site)
    return parts.top_domain_under_public_suffix or parts.ipv4 or ".".join(site.split(".")[-2:])


@functools.cache
def _public_suffix_splitter() -> Any:
    from tldextract import TLDExtract  # Slow to import, and many commands never need it.

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


def tidy(url: str) -> str | None:
    """Drop a parsed URL's fragment and whatever names its visitor. None unless it is http(s)."""
    if not url.startswith(("http://", "https://")):
        return None
    address, _, query = url.partition("#")[0].partition("?")
    if "@" in address:
        scheme, _, authority, path = address.split("/", 3)
        address = f"{scheme}//{authority.rpartition('@')[2]}/{path}"
    if ";" in address or "(" in address:
        address = _SESSION_IN_PATH.sub("", address)
    if query and _MAY_BE_DROPPED.search(f"&{query}&"):
        has_cftoken = "cftoken=" in query.lower()
        query = "&".join(p for p in query.split("&") if p and not _names_visitor(p, has_cftoken))
    url = f"{address}?{query}" if query else address
    return _ESCAPE.sub(lambda escape: _canonical_escape(escape[0]), url) if "%" in url else url


def _names_visitor(parameter: str, has_cftoken: bool) -> bool:
    if not (maybe := _MAYBE_VISITOR.fullmatch(parameter)):
        return bool(_VISITOR_PARAMETER.match(parameter))
    name, value = maybe.groups()
    return not value or bool(_TOKEN.search(value)) or (has_cftoken and name.lower() == "cfid")


@functools.cache
def _canonical_escape(escape: str) -> str:
    character = chr(int(escape[1:], 16))
    return character if _UNRESERVED.match(character) else escape.upper()
