"""Pages that answer 200 in place of the page that was asked for, other than bot checks."""

import re

from formgrove.models.html.markup import Markup
from formgrove.models.html.text import text_between
from formgrove.models.html.words import folded, split_words
from formgrove.models.pages.features import PageFeatures, PageText
from formgrove.models.pages.site_names import title_parts
from formgrove.models.urls import Resolver, owner_of, site_of

_MOST_WORDS = 120
"""Of the content of a page that may be a stand-in."""
_FEWEST_WORDS = 4
"""Of a real page, by which another can be told from it."""
_LONGEST_LINE = 16
_MOST_PARKED_LINKS = 60
_LONGEST_REFRESH_SECONDS = 10
_REFRESH = re.compile(
    r"""\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE
)
_FALLBACK_REFRESH = re.compile(rb"<noscript(?:(?!</?noscript).){0,2000}?refresh", re.I | re.DOTALL)
_NOT_FOUND = re.compile(
    r"^(?:\w+ )?404(?: error| fehler| page)?$|(?:not|t) (?:be )?(?:found|exists?)$|no such page"
    r"|no longer exists$|t find (?:\w+ ){1,2}page|nicht (?:gefunden|vorhanden)|existiert nicht"
    r"|introuvable|non trouvee?|existe pas|n[oa]o? (?:se ha |foi )?(?:encontrad[ao]|existe)$"
    r"|non (?:trovata|esiste)|niet gevonden|nie znalezion|nie istnieje|nenalezena|ikke fun[dn]et"
    r"|hittades inte|bulunamad|tidak ditemukan|не найдена?$|не существует|не знайдено|δεν βρεθηκε"
    r"|غير موجودة|見つかりません|不存在|未找到|找不到|찾을 수 없"
)
_PAGE = re.compile(
    r"\bpage|seite|pagin|stron|stranka|\bsid[ae]|sayfa|halaman|страниц|сторінк|σελιδα|صفحة|ページ|页|頁"
    r"|페이지|\burl\b|\bfile\b|404"
)
_DOMAIN = r"(?<!public )dom[ae]i?n|domini|домен|域名|ドメイン|도메인|alan ad"
_ON_OFFER = re.compile(
    r"sale|buy|parked|parking|geparkt|expire|offer|kauf|vend|vent[ae]|koop|sprzeda|sat[iı]l|прода|купи|出售|販売|판매"
)


def refresh_target(html: bytes, markup: Markup, page: PageText, resolve: Resolver) -> str | None:
    """Return where a `<meta>` refresh leads at once, unless it is for browsers without scripts."""
    found = _REFRESH.match(markup.meta.get("refresh", ""))
    if not found or int(found[1]) > _LONGEST_REFRESH_SECONDS or _FALLBACK_REFRESH.search(html):
        return None
    target = resolve(found[2].strip())
    return target if target != page.url and (int(found[1]) == 0 or _is_short(page)) else None


def says_not_found(markup: Markup, page: PageText) -> bool:
    """Whether a page with next to no content is headed "not found", in a larger language.

    A search that found nothing says the same, and is still the page with the form.
    """
    if not _is_short(page) or any(form.addressed_key for form in page.forms if "?" in page.url):
        return False
    headings = [markup.text_of(heading) for heading in markup.headings[:3] if heading.tag < "h3"]
    lines = [(line, True) for line in (*title_parts(page.title), *headings)]
    if _is_short(page, _MOST_WORDS // 4):
        lines += [(sentence, False) for sentence in _sentences(markup)]
    for line, is_headline in lines:
        words = re.findall(r"\w+", line.lower())
        if len(words) > _LONGEST_LINE:
            continue
        plain = " ".join(words)
        unaccented = folded(plain)
        # A longer line must say that a page is meant, as it may be a book's title.
        is_of_page = (is_headline and len(words) <= 3) or _PAGE.search(unaccented)
        if is_of_page and (_NOT_FOUND.search(plain) or _NOT_FOUND.search(unaccented)):
            return True
    return False


def is_parked(markup: Markup, page: PageText) -> bool:
    """Whether a bare page that names its own domain says that this is parked, or for sale."""
    if len(markup.links) > _MOST_PARKED_LINKS or not _is_short(page, 3 * _MOST_WORDS):
        return False
    own, lines = owner_of(site_of(page.url)), [folded(s) for s in (page.title, *_sentences(markup))]
    offers = [s for s in lines if _ON_OFFER.search(s) and len(s.split()) <= _LONGEST_LINE]
    if any(own in line for line in lines):
        subject = rf"(?:this web ?(?:site|page)|{re.escape(own)}) (?:is|ist|est|may be|steht)"
        is_of_itself = re.compile(rf"{_DOMAIN}|{subject} (?:for sale|parked|zum verkauf|a vendre)")
        return any(map(is_of_itself.search, offers))
    return any(re.search(rf"(?:this|diese|ce|este|questo) (?:{_DOMAIN})", line) for line in offers)


def _sentences(markup: Markup) -> list[str]:
    return re.split(r"[.!?。]\s|\n", text_between(markup, 0, markup.n_chunks))


def is_outage(page: PageFeatures, real: PageText) -> bool:
    """Whether `page` stands in for `real`, another fetch of its URL, as a maintenance page does.

    It does if it is short, lacks some of the forms and has none of its own, and keeps under half
    of the content. That needs no knowledge of its language.
    """
    if page.stands_for or not {form.key for form in page.forms} < {form.key for form in real.forms}:
        return False
    of_forms = {word for form in real.forms for word in form.words}
    words = _content_words(real) - of_forms.difference(split_words(real.title))
    is_other = len(words) >= _FEWEST_WORDS and 2 * len(words & _content_words(page)) < len(words)
    return is_other and _is_short(page)


def _content_words(page: PageText) -> set[str]:
    places = page.words.items()
    return {word for at, counts in places if at in ("title", "heading", "body") for word in counts}


def _is_short(page: PageText, most_words: int = _MOST_WORDS) -> bool:
    return sum(page.words.get("body", {}).values()) <= most_words
