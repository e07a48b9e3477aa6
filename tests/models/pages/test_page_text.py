import pytest

from formgrove.models.pages.extraction import extract

PROSE = "<p>" + "Orchards ripen slowly through autumn. " * 10 + "</p>"


def words(html):
    return extract("https://a.example/", html).words


def where(word, html):
    return {location for location, counts in words(html).items() if word in counts}


def test_text_is_counted_by_location():
    html = """<title>Maps</title><meta name=Description content="Atlas">
        <nav><a href=/>Home</a></nav><h1><a href=/r>Rivers</a></h1>
        <p>Delta, <b>del</b>ta <a href=/l>lakes</a></p><select><option>Nile</select>
        <script>code</script><style>rules</style><!-- remark --><textarea>draft</textarea>"""
    assert words(html) == {
        "title": {"maps": 1},
        "summary": {"atlas": 1},
        "margin": {"home": 1},
        "heading": {"rivers": 1},
        "body": {"delta": 2},
        "link": {"lakes": 1},
        "option": {"nile": 1},
    }


def test_the_title_falls_back_to_the_first_heading_and_never_to_an_icon():
    page = extract("https://a.example/", "<svg><title>Icon</title></svg><h2>Old\n maps</h2>")
    assert (page.title, page.words) == ("Old maps", {"heading": {"old": 1, "maps": 1}})


@pytest.mark.parametrize(
    "margin",
    [
        "<footer>needle</footer>",
        "<div role=navigation>needle</div>",
        "<div class='cookie-banner'>needle</div>",
        "<p>This site uses cookies, needle</p>",
        "<header><nav>menu</nav>needle</header>",
        "<header><article><header>teaser</header></article>needle</header>",
    ],
)
def test_margins(margin):
    html = f"{margin}<p>Bake the cookies</p>"
    assert (where("needle", html), where("bake", html)) == ({"margin"}, {"body"})


@pytest.mark.parametrize(
    "opening",
    [
        "<header><nav>menu</nav>",
        "<div class='has-consent'><header><nav>menu</nav>",
        "<html class='gdpr'><body class='cookie-notice'><nav>menu</nav>",
    ],
)
def test_a_margin_around_the_whole_page_is_the_body(opening):
    html = opening + PROSE * 5
    assert (where("orchards", html), where("menu", html)) == ({"body"}, {"margin"})


@pytest.mark.parametrize(
    "html",
    [
        "<header><div class=consent><main>needle</main>",
        "<article><header>needle</header></article>",
        "<aside><div>menu</ASIDE>needle",
        "<header><nav><div>menu</header>needle",
        "<svg><path/><p>needle",
        "<p>text</p></body></html><p>needle",
    ],
)
def test_content_is_not_lost_to_the_markup_before_it(html):
    assert where("needle", html) == {"body"}


@pytest.mark.parametrize(
    "html", [f"<p>Hello</p><dialog>{PROSE * 5}</dialog>", f"{PROSE}<aside>{PROSE * 5}</aside>"]
)
def test_a_long_margin_is_still_a_margin(html):
    assert words(html)["margin"]["orchards"] == 50


NOTICE = "<p>This site uses cookies.</p>"


@pytest.mark.parametrize("button", ["<button>Accept all</button>", "<a href=#>Zustimmen</a>"])
def test_an_unmarked_banner_is_the_smallest_box_with_a_notice_and_a_way_to_agree(button):
    banner = f"<div><h2>needle</h2><div>{NOTICE}</div><div>{button}</div></div>"
    html = f"<div><p>before</p>{banner}<p>after</p></div>"
    assert where("needle", html) == {"margin"}
    assert words(html)["body"] == {"before": 1, "after": 1}


@pytest.mark.parametrize(
    "rest",
    [
        f"{NOTICE}<button>Search</button>",
        f"{NOTICE}<button>OK</button><h1>Maps</h1>",
        f"{NOTICE}<button>OK</button><input name=q>",
        f"{NOTICE}<button>OK</button>{PROSE * 20}",
        f"<p>Bake the cookies</p><button>OK</button></div>{NOTICE}",
    ],
    ids=["no agreement", "main heading", "field", "long", "recipe"],
)
def test_content_beside_a_notice_is_no_banner(rest):
    assert where("needle", f"<div><p>needle</p>{rest}</div>") == {"body"}


def test_an_xml_declaration_and_its_encoding_are_ignored():
    html = '<?xml version="1.0" encoding="iso-8859-1"?><meta charset="koi8-r"><p>Café</p>'
    assert words(html) == words(html.encode()) == {"body": {"café": 1}}


@pytest.mark.parametrize("tag", ["<div>", "<font>", "<div><span>"])
def test_nothing_is_lost_after_thousands_of_unclosed_tags(tag):
    html = tag * 15_000 + "needle <a href=/end></a><form><input type=search name=q></form>"
    page = extract("https://a.example/", html)
    assert (page.words["body"], len(page.links), len(page.forms)) == ({"needle": 1}, 1, 1)


@pytest.mark.parametrize("html", ["one \ud800 two", "one \0 two", b"one \xff\xc3 two"], ids=ascii)
def test_the_rest_is_read_after_a_broken_character(html):
    page = extract("https://a.example/", html)
    assert type(page).from_bytes(page.to_bytes()).words == {"body": {"one": 1, "two": 1}}


def test_chinese_and_japanese_give_terms():
    assert {"机票", "航空", "ホテル"} <= words("<p>特价机票。航空券とホテルを探す")["body"].keys()


def test_line_endings_make_no_difference():
    html = "<form role=search>Title" + "\n" * 50 + "<input type=search name=q></form>"
    with_lf = extract("https://a.example/", html)
    assert with_lf.forms[0].fields[0].label == "Title"
    assert extract("https://a.example/", html.replace("\n", "\r\n")) == with_lf
