"""Who may ask what: tokens, and keeping out the pages that are open in the operator's browser."""

import hashlib
import hmac
import ipaddress
import re
from typing import Literal, TypeAlias

from aiohttp import web

from formgrove.daemon.errors import Forbidden, Unauthorised
from formgrove.daemon.settings import Settings

Access: TypeAlias = Literal["open", "read", "write"]
"""What a route needs, or what a request has. An open route needs no token, and a link from
another site may lead to it, so it must change nothing and show nothing of the store."""

_PROTECTIVE_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def admit(request: web.Request, needed: Access, settings: Settings) -> None:
    """Raise unless the request may go on. Its body is not read."""
    # A page that points its own name at this machine has no token, so with one any name will do.
    if not settings.token and not _names_loopback(request.headers.get("Host", "localhost")):
        raise Forbidden(
            "with no token set, the Host header must be localhost or a loopback address; "
            "to use another name or a proxy, start the daemon with --token-file"
        )
    if _is_from_another_origin(request) and not (needed == "open" and _follows_a_link(request)):
        raise Forbidden("a web page of another origin can't use this daemon")
    if needed == "open":
        return
    granted = access_of(request, settings)
    if granted == "open":
        fault = "the token is wrong" if _bearer(request) else "this daemon needs a token"
        raise Unauthorised(f"{fault}; send it as `Authorization: Bearer`, or give --token-file")
    if needed == "write" and granted == "read":
        raise Forbidden("the token is read-only, and this request writes")


def access_of(request: web.Request, settings: Settings) -> Access:
    given = _bearer(request)
    if not settings.token or _is_same(given, settings.token):
        return "write"
    return "read" if settings.read_token and _is_same(given, settings.read_token) else "open"


async def add_protective_headers(_: web.Request, response: web.StreamResponse) -> None:
    """Add the security headers, except any that the route has set itself."""
    for name, value in _PROTECTIVE_HEADERS.items():
        response.headers.setdefault(name, value)


def _bearer(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _is_same(given: str, token: str) -> bool:
    """Compare tokens by digest, so that the time shows neither their text nor their length."""
    one, other = (hashlib.sha256(t.encode(errors="surrogatepass")).digest() for t in (given, token))
    return hmac.compare_digest(one, other)


def _names_loopback(host: str) -> bool:
    """Whether a Host header names this machine. Any port will do, as a tunnel has its own."""
    name = re.sub(r":\d*$", "", host).strip("[]").lower()
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def _is_from_another_origin(request: web.Request) -> bool:
    headers = request.headers
    if site := headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")  # Another port of localhost is "same-site".
    # Browsers leave Sec-Fetch-Site out over plain HTTP to other hosts, and old ones always.
    if (origin := headers.get("Origin")) is None:
        return False
    # A page can't set X-Forwarded-Host for another origin: that takes a preflight, which fails.
    own = headers.get("X-Forwarded-Host", request.host).partition(",")[0].strip().lower()
    return origin.lower() not in (f"http://{own}", f"https://{own}")


def _follows_a_link(request: web.Request) -> bool:
    mode, destination = (request.headers.get(f"Sec-Fetch-{name}") for name in ("Mode", "Dest"))
    return (request.method, mode, destination) == ("GET", "navigate", "document")
