"""From a URL and its HTML to the page's features."""

from collections.abc import Sequence

from formgrove.models.forms.copies import mark_copies
from formgrove.models.forms.form import Form
from formgrove.models.forms.sources import find_sources
from formgrove.models.html.parsing import read_markup
from formgrove.models.html.text import words_by_location
from formgrove.models.html.words import one_line
from formgrove.models.pages.bot_checks import bot_check_in
from formgrove.models.pages.features import PageFeatures
from formgrove.models.pages.languages import language_of, running_text
from formgrove.models.pages.links import distinct_links, link_groups
from formgrove.models.pages.position import position_of
from formgrove.models.pages.site_names import name_and_description
from formgrove.models.pages.stand_ins import is_parked, refresh_target, says_not_found
from formgrove.models.urls import normalise_url, resolver


def extract(
    url: str, html: str | bytes, *, searchable: bool | None = None, charset: str | None = None
) -> PageFeatures:
    """Read a page once, into everything that the models need.

    `html` is text or UTF-8. `searchable=True` makes the most search-like form a source whatever
    the filter says, and `False` leaves the page with none. `charset` is the encoding that the
    page was served in, which its forms are sent in too. Raises ValueError for a URL that is not
    http(s), and for a page past one of the limits.

    >>> page = extract("https://example.org/", "<title>Maps</title><input type=search name=q>")
    >>> page.title, page.forms[0].kind
    ('Maps', 'keyword')
    """
    text = html if isinstance(html, str) else html.decode(errors="replace")
    return extract_from_utf8(normalise_url(url), text.encode(errors="replace"), searchable, charset)


def extract_from_utf8(
    url: str,
    html: bytes,
    searchable: bool | None,
    charset: str | None = None,
    vouched_for: Sequence[Form] = (),
) -> PageFeatures:
    """`extract`, for a URL that is normalised and HTML that is valid UTF-8."""
    markup, address = read_markup(html), url.partition("#")[0]
    resolve = resolver((markup.base and resolver(url)(markup.base)) or url)
    words = words_by_location(markup)
    links, link_order = distinct_links(markup, url, resolve)
    title = markup.title or next(iter(markup.headings), None)
    page = PageFeatures(
        url=url,
        title=one_line(markup.text_of(title)) if title else "",
        language=language_of(running_text(words), markup.language),
        words=words,
        forms=find_sources(markup, address, resolve, searchable, charset, vouched_for),
        links=links,
        link_groups=link_groups(markup, link_order),
        opensearch=resolve(markup.opensearch) if markup.opensearch else None,
        charset=charset,
        link_order=link_order,
        position=position_of(markup, links, link_order, resolve),
    )
    page.bot_check = bot_check_in(html, markup, page)
    page.site_name, page.description = name_and_description(markup, url, page.title)
    if not (searchable or vouched_for):
        page.redirect = refresh_target(html, markup, page, resolve)
        if says_not_found(markup, page):
            page.stands_for, page.forms = "not_found", []
        elif is_parked(markup, page):
            page.stands_for, page.forms = "parked", []
    if page.forms:
        mark_copies(page.forms, markup, url, page.language, resolve)
    return page
