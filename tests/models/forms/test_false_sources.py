"""What is no source or no page, beside the near misses that are."""

import pytest

from formgrove.models import extract

URL = "https://kites.example/shop"
BOX = '<input name="q" aria-label="Search"><button>Search</button></form>'
SEARCH = f'<form action="/find">{BOX}'
MENU = '<form action="/" role="search"><select name="cat">{}</select><button>Search</button></form>'


def engine(action, *hidden):
    fields = "".join(f'<input type="hidden" name="{n}" value="{v}">' for n, v in hidden)
    return f'<form action="{action}">{fields}{BOX}'


@pytest.mark.parametrize(
    "html",
    [
        engine("https://duckduckgo.com/"),
        engine("https://www.google.co.uk/search", ("hl", "en")),
        '<input type="search" placeholder="Tabelle filtern" oninput="narrow()"><table></table>',
        '<input type="search" onkeyup="go()" placeholder="Search names"><table></table>',
        '<input type="search" aria-controls="kites"><table id="kites"></table>',
        '<form hidden><input name="_loadedAt" title="_loadedAt" tabindex="-1"></form>',
        MENU.format('<option value="-1">Category<option value="3">Box<option value="4">Delta'),
    ],
)
def test_no_source(html):
    assert not extract(URL, f"<title>Kites</title>{html}").forms


@pytest.mark.parametrize(
    "html",
    [
        engine("https://duckduckgo.com/", ("sites", "kites.example")),
        engine("https://cse.google.com/cse", ("cx", "0123:abc")),
        engine("https://kites.finder.example/search"),
        f'<form action="/find" style="display:none">{BOX}',
        '<input type="search" role="combobox" aria-controls="hints" placeholder="Search">',
        f'<form action="/find" class="filters">{BOX}',
        SEARCH + '<div class="phone"><input type="search" placeholder="Search kites"></div>',
    ],
)
def test_one_source(html):
    assert len(extract(URL, f"<title>Kites</title>{html}").forms) == 1


@pytest.mark.parametrize(
    ("title", "text", "stands_for"),
    [
        ("Seite nicht gefunden – Kites", "Das tut uns leid.", "not_found"),
        ("ページが見つかりません", "", "not_found"),
        ("Error 404", "", "not_found"),
        ("kites.example", "Diese Domain steht zum Verkauf.", "parked"),
        ("Kites", "Sorry, the page you wanted could not be found.", "not_found"),
        ("kites.example", "This web page is parked, free of charge.", "parked"),
        ("The Man Who Was Not Found", "A novel.", None),
        ("Buy a domain", "Domains for sale.", None),
        ("Peugeot 404 parts", "", None),
        ("Lost and found", "", None),
        ("Page not found", "How to mend this error on your server. " * 30, None),
        ("kites.example", "Kites for sale.", None),
    ],
)
def test_what_a_page_stands_for(title, text, stands_for):
    page = extract(URL, f"<title>{title}</title><p>{text}</p>{SEARCH}")
    assert (page.stands_for, len(page.forms)) == (stands_for, stands_for is None)


@pytest.mark.parametrize(
    ("head", "target"),
    [
        ("""<meta http-equiv="Refresh" content="2;URL='/new'">""", "https://kites.example/new"),
        ('<meta http-equiv="refresh" content="900; url=/logout">', None),
        ('<meta http-equiv="refresh" content="5">', None),
        ('<noscript><meta http-equiv="refresh" content="0; url=/plain"></noscript>', None),
    ],
)
def test_refresh(head, target):
    assert extract(URL, f"{head}<title>Kites</title>").redirect == target


@pytest.mark.parametrize(
    ("fields", "query"),
    [
        ('<input name="zip" aria-label="Postcode">', "zip="),
        ('<input name="StockNo"><input name="text">', "StockNo=&text={searchTerms}"),
        ('<input name="s" placeholder="Title, city or ISBN">', "s={searchTerms}"),
        ('<input name="q"><input name="PriceTo" value="any">', "q={searchTerms}&PriceTo="),
        ('<input name="q"><input name="PriceTo" value="900">', "q={searchTerms}&PriceTo=900"),
    ],
)
def test_words_go_only_into_a_box_for_words(fields, query):
    [form] = extract(URL, f'<form action="/find">{fields}<button></form>', searchable=True).forms
    assert form.url_template == f"https://kites.example/find?{query}"
