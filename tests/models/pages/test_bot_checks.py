"""Bot checks and block pages, written after what vendors send, and real pages like them."""

import pytest

from formgrove import extract, sources_of

URL = "https://shop.example/"
BOX = "<form action=/find><label>Search books <input name=q></label><button>Search</button></form>"
ESSAY = "<p>" + "Maps and charts of every harbour on the coast. " * 60
SENSOR = "<script src=/cdn-cgi/challenge-platform/scripts/jsd/main.js></script>"
CHECKS = [
    "<title>Un momento…</title><script>window._cf_chl_opt = {}</script>",
    "<title>shop.example</title><script src=https://ct.captcha-delivery.com/c.js></script>",
    "<iframe src='/_Incapsula_Resource?SWUDNSAI=31'></iframe>",
    "<script src='/_Incapsula_Resource?SWJIYLWA=5'></script>",
    "<title>Shop</title><form action=/errors/validateCaptcha><input name=field-keywords></form>",
    "<title>Oh!</title><script id=anubis_challenge type=application/json>{}</script>",
    "<title>Access Denied</title><h1>Access Denied</h1>Reference #18.2d351ab8",
    "<title>Security check | Shop</title><p>One more step.",
    "<title>Shop</title><p>Please verify you're a human to go on.",
    "<title>Магазин</title><p>Подтвердите, что вы не робот<form><input name=code></form>",
    "<title>Kauppa</title><form method=post><div class=h-captcha></div><button>Jatka",
    "<script>document.cookie = 'ok=1'; location.reload()</script>",
]
REAL = [
    "<title>Harbour Books</title><p>Our search is closed.",
    f"<title>Harbour Books</title><p>Our search is closed.{SENSOR}",
    f"<title>Access denied</title>{ESSAY}",
    f"<title>Just a moment</title>{BOX}",
    f"<title>Books</title>{BOX}<p>Confirm that you are human to post.",
    "<title>Access denied: a history of banned books</title><p>In stock.",
    "<title>Notes</title><p>Cloudflare sets <code>_cf_chl_opt</code> on its checks.",
    "<title>Write</title><form><input name=a><textarea></textarea><div class=g-recaptcha></form>",
    "<title>Shop</title><div id=app></div><script src=/app.js></script>",
]


@pytest.mark.parametrize("html", CHECKS)
def test_a_check_is_known_and_takes_no_source_away(html):
    assert extract(URL, html).bot_check
    fetches = [{"url": URL, "html": h, "fetched_at": at} for at, h in enumerate((BOX, html))]
    assert len(sources_of(fetches)) == 1


@pytest.mark.parametrize("html", REAL, ids=range(len(REAL)))
def test_a_real_page_is_no_check(html):
    assert extract(URL, html).bot_check is None
