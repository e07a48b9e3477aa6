"""Telling a bot check or a block page, sent with status 200, from the page that was asked for.

Real pages carry these vendors' scripts too, and write about them. So only a page with little text
and few links is suspected, and the weaker the sign, the barer the page must be.
"""

import re
from typing import NamedTuple

from formgrove.models.html.markup import Markup
from formgrove.models.html.text import text_between
from formgrove.models.pages.features import PageFeatures


class _Size(NamedTuple):
    words: int
    links: int


_SMALL, _BARE, _BLANK = _Size(400, 30), _Size(150, 6), _Size(40, 1)
_TYPED_IN = "text", "search", "email", "password", "textarea"
_LARGEST_HTML = 1 << 20
# The shell of a scripted site does the same somewhere in its code.
_LARGEST_COOKIE_CHECK = 4096

# Markup that these vendors put only on their own challenge and block pages.
# They are plain text, which is found far faster than a pattern's alternatives.
_VENDOR_SIGNS = {
    "Cloudflare": "/orchestrate/chl_page /orchestrate/jsch /orchestrate/managed _cf_chl_ "
    "/orchestrate/captcha jschl-answer jschl_answer cf-browser-verification cf-error-details",
    "Akamai": "sec-if-cpt-container bm-verify= /_sec/cp_challenge /_sec/verify sec-cpt-if",
    "Amazon": "/errors/validatecaptcha gokuprops awswafcookiedomainlist",
    "Anubis": "anubis_challenge /.within.website/x/",
    "DataDome": "captcha-delivery.com",
    "DDoS-Guard": "/.well-known/ddos-guard/ check.ddos-guard.net",
    "Fastly": "/_fs-ch-",
    "HUMAN": "px-captcha captcha.px-cdn.net",
    "Imperva": "_resource?cwudnsai _resource?swudnsai distil_r_captcha distil_r_blocked",
    "Imunify360": "wsidchk",
    "Radware": "captcha.perfdrive.com",
    "SiteGround": "/.well-known/sgcaptcha/",
    "Sucuri": "sucuri_cloudproxy_js cdn.sucuri.net/sucuri-firewall-block",
    "Vercel": "/.well-known/vercel/security/",
    "Yandex": "/checkcaptcha? /showcaptcha?",
}
# These run on real pages too, and are a check only on a page that shows next to nothing.
_SENSOR = re.compile(r"_incapsula_resource|kpsdk|/tspd/|slowaes|awswaf\.com|challenge-platform")
_CAPTCHA = re.compile(r"[gh]-(?:re)?captcha|cf-turnstile|smart-?captcha|geetest|frc-captcha|altcha")
_RELOAD = re.compile(r"location\.reload\(|location(?:\.href)?\s*=\s*(?:window\.)?location")

_HEADLINE = re.compile(
    r"(?:just a|one) moment(?: please)?|attention required|(?:403 )?forbidden|too many requests"
    r"|(?:access|request)(?: to this page)?(?: has been| is)? (?:denied|blocked|rejected)"
    r"|(?:human|bot|robot|browser|security) (?:check(?:point)?|verification)|captcha"
    r"|robot or human|pardon our interruption|(?:sorry )?you(?: have| ve) been blocked"
    r"|zugriff verweigert|accès refusé|acceso denegado|acesso negado|accesso negato"
    r"|доступ (?:запрещ[её]н|ограничен)|安全验证|人机验证|访问被拒绝|アクセスが拒否されました"
)
_DEMAND = re.compile(
    r"(?:verify|verifying|confirm|prove|sure)(?: that)? you(?: are| re) (?:a )?(?:human|not a)"
    r"|are you (?:a )?(?:human|robot|bot)\b|(?:checking|verifying) your browser"
    r"|unusual (?:traffic|activity) from your|enable javascript and cookies to continue"
    r"|the requested url was rejected|incapsula incident id|access to this site has been limited"
    r"|your (?:ip(?: address)?|access|request) (?:has been|was|is) (?:temporarily )?(?:blocked|ban)"
    r"|kein roboter|dass sie ein mensch|pas un robot|êtes (?:un )?humain|não (?:é|sou) um robô"
    r"|no (?:eres|es|soy) un robot|non (?:sei|sono) un robot|не робот"
    r"|ロボットでは|不是机器人|로봇이 아"
)
_TITLE_BREAK = re.compile(r"\s[-–—|·]\s")
_CHECK_PATH = re.compile(
    r"captcha|/sorry/index|/cdn-cgi/|/\.within\.website/|validate\.perfdrive\.com"
    r"|/(?:blocked|challenge|bot-?check|are-?you-?(?:a-?)?(?:human|robot))(?:\.\w+|/)?$"
)


def bot_check_in(html: bytes, markup: Markup, page: PageFeatures) -> str | None:
    """Return what shows the page to be a bot check or a block page, or None if it is real."""
    if len(page.links) > _SMALL.links or len(html) > _LARGEST_HTML:
        return None
    shown = text_between(markup, 0, markup.n_chunks)
    # Chinese and Japanese have no spaces, and about two characters to a word.
    words = shown.split(None, _SMALL.words)
    size = _Size(max(len(words), sum(map(len, words)) // 8), len(page.links))
    if not _is_within(size, _SMALL):
        return None
    source = html.lower()
    for vendor, signs in _VENDOR_SIGNS.items():
        is_marked = any(sign in source for sign in signs.encode().split())
        if is_marked and not any(sign in shown.lower() for sign in signs.split()):
            return f"{vendor}'s markup"
    if not _is_within(size, _BARE):
        return None
    if demand := _DEMAND.search(_plain(f"{page.title} {shown}")):
        # A real form may end with such a demand.
        return f'the words "{demand[0]}"' if _count_boxes(markup) <= (not page.forms) else None
    if page.forms:
        return None
    return _sign_on_bare_page(html.decode().lower(), markup, page.title, size)


def is_check_address(url: str) -> bool:
    """Whether a redirect to this URL leads to a bot check, whose query holds the way back."""
    address, _, query = url.lower().partition("?")
    return bool(query and _CHECK_PATH.search(address))


def _sign_on_bare_page(source: str, markup: Markup, title: str, size: _Size) -> str | None:
    headings = [markup.text_of(heading) for heading in markup.headings[:1]]
    for headline in map(_plain, (*_TITLE_BREAK.split(title), *headings)):
        if _HEADLINE.fullmatch(headline):
            return f'the headline "{headline}"'
    if _CAPTCHA.search(source) and not _count_boxes(markup):
        return "a CAPTCHA that guards no form"
    if not _is_within(size, _BLANK):
        return None
    sets_a_cookie = len(source) < _LARGEST_COOKIE_CHECK and "document.cookie" in source
    if sets_a_cookie and _RELOAD.search(source):
        return "a script that sets a cookie and reloads"
    if not title and _SENSOR.search(source):
        return "nothing but a script that detects bots"
    return None


def _is_within(size: _Size, most: _Size) -> bool:
    return size.words <= most.words and size.links <= most.links


def _count_boxes(markup: Markup) -> int:
    """Count the fields that are typed in, less the one that a CAPTCHA's script fills."""
    boxes = (control for control in markup.controls if control.type in _TYPED_IN)
    return sum("captcha" not in box.attributes.get("name", "").lower() for box in boxes)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))
