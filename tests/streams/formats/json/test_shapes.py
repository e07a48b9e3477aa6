import pytest

from formgrove.streams import to_native
from tests.streams import writers
from tests.streams.samples import URL, outline, read, read_one
from tests.streams.writers import SECONDS, WRITERS, ache, crawl4ai, firecrawl, katana, lines

NEW = "https://a.example/new"
PAGES = [(URL, "<p>“café”"), (NEW, "<form></form>")]


def one(item):
    return read_one(lines([item]))


@pytest.mark.parametrize("name", WRITERS)
def test_every_writer_gives_the_same_records(name):
    date = None if name.startswith(("crawl4ai", "firecrawl")) else SECONDS
    records = [record for record in read(WRITERS[name](PAGES)) if record.status != 304]
    assert [(r.url, r.html.decode(), r.fetched_at, r.redirected_from) for r in records] == [
        (url, html, date, ()) for url, html in PAGES
    ]


FIRST_HOP = {"status_code": 301, "response_headers": {"content-type": "text/plain"}}


@pytest.mark.parametrize(
    "item",
    [
        ache(URL, "<p>") | {"redirected_url": NEW},
        crawl4ai(URL, "<p>") | FIRST_HOP | {"redirected_url": NEW},
        {"html": "<p>", "metadata": {"sourceURL": URL, "url": NEW}},
        {"raw_html": "<p>", "metadata": {"source_url": URL, "url": NEW}},
        {"url": NEW, "body": "<p>", "redirect_urls": [URL]},
    ],
    ids=["ACHE", "Crawl4AI", "Firecrawl", "Firecrawl's SDK", "Scrapy"],
)
def test_a_redirected_page_has_its_final_url(item):
    page = one(item)
    assert (page.url, page.redirected_from, page.status, page.html) == (NEW, (URL,), 200, b"<p>")
    assert page.content_type in (None, "text/html")


def test_an_ache_warc_names_the_url_that_was_asked_for():
    header = f"ACHE-Requested-URL: {URL}\r\nWARC-Date".encode()
    assert read_one(writers.fetch(NEW, "<p>").replace(b"WARC-Date", header)).redirected_from == (
        URL,
    )


@pytest.mark.parametrize(
    "item",
    [
        crawl4ai(URL, "<p>") | FIRST_HOP | {"redirected_url": NEW, "redirected_status_code": 404},
        {"metadata": {"sourceURL": URL, "statusCode": 404, "error": "Not Found"}},
        katana(URL, "") | {"response": {"status_code": 404}},
    ],
)
def test_a_status_is_the_last_one(item):
    assert one(item).status == 404


@pytest.mark.parametrize(
    ("item", "url", "error"),
    [
        (crawl4ai(URL, "<p>") | {"success": False, "error_message": "A\n wall"}, URL, "A wall"),
        ({"request": {"endpoint": URL}, "error": "timeout"}, URL, "timeout"),
        ({"request": {"endpoint": URL}}, URL, "no response"),
        ({"success": False, "error": "No credit", "data": []}, "", "No credit"),
        ({"url": URL, "success": False, "status": "failed"}, URL, "no reason given"),
    ],
)
def test_a_failure_is_a_record_with_no_page(item, url, error):
    for record in (one(item), read_one(to_native(one(item)))):
        assert (record.url, record.html, record.error) == (url, b"", error)


def test_a_page_is_kept_beside_an_error_of_the_spiders_own():
    assert one({"url": URL, "html": "<p>", "error": "no price"}).html == b"<p>"


@pytest.mark.parametrize(
    "item",
    [
        ache(URL, "%PDF") | {"content_type": "application/pdf"},
        ache(URL, "") | {"content": None},
        writers.ache_elastic(URL, None) | {"responseHeaders": None},
    ],
)
def test_ache_records_files_that_are_not_pages(item):
    assert one(item).html == b""


def test_a_duration_is_not_taken_for_a_date():
    assert one({"url": URL, "html": "<p>", "fetch_time": 0.35}).fetched_at is None


def test_two_candidates_for_the_html_need_a_mapping():
    assert 'has no "html"' in one({"url": URL, "body": "<p>a", "content": "<p>b"}).reason


def test_a_bad_page_in_an_answer_costs_only_itself():
    markdown_only = {"markdown": "a", "metadata": {"sourceURL": NEW}}
    bad, good = read(lines([{"data": [markdown_only, firecrawl(URL, "<p>")]}]))
    assert (bad.position, bad.url, good.url) == ("line 1, page 1", NEW, URL)
    assert bad.raw == lines([markdown_only]).strip()


def test_an_answer_may_hold_one_page_or_none():
    answers = [{"success": True, "data": []}, {"success": True, "data": firecrawl(URL, "<p>")}]
    assert outline(lines(answers)) == [("line 2", URL)]
