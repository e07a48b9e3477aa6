import pytest

from tests.streams.samples import read_one, response, warc


@pytest.mark.parametrize(
    ("charset", "html", "encoding"),
    [
        ("iso-8859-1", "<p>“café” €5", "cp1252"),
        (None, '<meta charset="latin1"><p>“café” €5', "cp1252"),
        ("Shift_JIS", "<p>本を探す", "shift_jis"),
        ('"koi8-r"', "<p>поиск", "koi8-r"),
        ("koi8-r", '<meta charset="utf-8"><p>поиск', "koi8-r"),
        ("iso-8859-1", "<p>café", "utf-8-sig"),
        (None, "<p>café", "utf-16"),
        (None, '<?xml version="1.0" encoding="iso-8859-1"?><p>café', "latin-1"),
        (None, "<p>café", "utf-8"),
        ("nonsense", "<p>café", "utf-8"),
        ("utf-8", "<p>before\0after", "utf-8"),
    ],
)
def test_decodes_as_a_browser_would(charset, html, encoding):
    content_type = f"text/html; charset={charset}" if charset else "text/html"
    record = read_one(warc(response(html.encode(encoding), content_type=content_type)))
    assert record.html.decode() == html


@pytest.mark.parametrize("charset", ["hex", "rot13", "idna", "punycode", "utf-7", "unicode_escape"])
def test_a_charset_that_only_python_knows_costs_no_page(charset):
    body = rb"<p>+2AA- \ud800 hello"
    record = read_one(warc(response(body, content_type=f"text/html; charset={charset}")))
    assert record.html.endswith(b" hello")


def test_an_undeclared_legacy_page_keeps_its_letters():
    assert (
        read_one(warc(response("<p>café crème".encode("cp1252")))).html.decode() == "<p>café crème"
    )


def test_a_stray_byte_costs_one_character():
    record = read_one(warc(response(b"<p>\xff b", content_type="text/html; charset=utf-8")))
    assert record.html.decode() == "<p>\ufffd b"


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        (response(b""), (200, "text/html", b"", None)),
        (response(b"%PDF", content_type="application/pdf"), (200, "application/pdf", b"", None)),
        (response(b"%PDF", content_type=None), (200, None, b"", None)),
        (response(content_type=None), (200, None, b"<p>", None)),
        (response(status="404 Not Found"), (404, "text/html", b"<p>", None)),
        (response(b"", "Location: /b", status="301 Moved"), (301, "text/html", b"", "/b")),
        (b"HTTP/1.1 100 Continue\r\n\r\n" + response(), (200, "text/html", b"<p>", None)),
        (b"Content-Type: text/html\r\n\r\n<p>", (200, "text/html", b"<p>", None)),
        (b"HTTP/2 200\ncontent-type:\n text/html\n\n<p>", (200, "text/html", b"<p>", None)),
    ],
    ids=["empty", "PDF", "bare PDF", "bare HTML", "404", "301", "100", "no status line", "folded"],
)
def test_says_what_was_fetched(block, expected):
    record = read_one(warc(block))
    assert (record.status, record.content_type, record.html, record.location) == expected
