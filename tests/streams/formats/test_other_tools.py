"""HAR, Crawlee's storage, partial answers, nested WACZ, zstd dictionaries, and charset hints."""

import json

import pytest
import zstandard

from formgrove.streams import MAX_RECORD_BYTES, read_files
from tests.streams import writers
from tests.streams.samples import URL, line, outline, read, read_one, response, warc

PAGES = [(URL, "<p>é")]


def entry(method="GET", url=URL, **answer):
    item = writers.har_entry(url, "<p>")
    item["request"]["method"] = method
    item["response"] |= answer
    return item


def har(*entries):
    return json.dumps({"log": {"version": "1.2", "entries": entries}}).encode()


def test_a_har_gives_each_entry_its_method_status_and_failure():
    post, moved, image, blocked, inline = read(
        har(
            entry("POST"),
            entry(status=301, headers=[{"name": "LOCATION", "value": "/new"}], content={}),
            entry(content={"mimeType": "image/png", "encoding": "base64", "text": "!"}),
            entry(status=0, _error="net::ERR_BLOCKED_BY_CLIENT"),
            entry(url="data:text/html,<p>"),
        )
    )
    assert (post.request_method, post.html, post.position) == ("POST", b"<p>", "entry 1")
    assert (moved.status, moved.location) == (301, "/new")
    assert (image.content_type, image.html) == ("image/png", b"")
    assert blocked.error == "net::ERR_BLOCKED_BY_CLIENT" and inline.error


def test_a_har_may_be_larger_than_a_record_joined_to_another_or_cut_short():
    video = entry(content={"mimeType": "video/mp4", "text": "A" * (MAX_RECORD_BYTES // 2)})
    assert len(read(har(video, video, entry()) + har(entry()))) == 4
    [first, (_, reason)] = outline(har(entry(), entry())[:-40])
    assert first == ("entry 1", URL) and "cut short" in reason


def test_a_record_with_a_field_named_log_or_method_is_still_a_page():
    record = read_one(
        json.dumps({"log": {"a": 1}, "method": "post", "url": URL, "html": "<p>"}).encode()
    )
    assert (record.html, record.request_method) == (b"<p>", "GET")


def test_katana_gives_the_method():
    item = writers.katana(URL, "<p>")
    item["request"]["method"] = "POST"
    assert read_one(writers.lines([item])).request_method == "POST"


def test_crawlee_s_storage_gives_its_datasets_items_and_nothing_else(tmp_path):
    item = {"url": URL + "old", "loadedUrl": URL, "html": "<p>"}
    failed = {"#error": True, "#debug": {"url": URL + "x", "errorMessages": ["timed out"]}}
    files = {
        "datasets/default/000000001.json": item,
        "datasets/default/000000002.json": failed,
        "datasets/default/__metadata__.json": {"item_count": 2},
        "request_queues/default/abc.json": {"url": URL, "method": "GET"},
        "key_value_stores/default/SDK_CRAWLER_STATISTICS_0.json": {"requestsFinished": 1},
    }
    for name, content in files.items():
        writers.save(tmp_path / "storage" / name, json.dumps(content, indent="\t").encode())
    page, failure = read_files([tmp_path / "storage"])
    assert (page.url, page.redirected_from) == (URL, (URL + "old",))
    assert (failure.url, failure.error) == (URL + "x", "timed out")


@pytest.mark.parametrize("more", ["https://api.example/v1/crawl/1?skip=2", None])
def test_an_answer_with_next_warns_once_that_it_is_partial(more):
    first, second = read(
        writers.lines([{"next": more, "data": [writers.firecrawl(URL, "<p>")] * 2}])
    )
    assert ("partial" in (first.warning or ""), second.warning) == (bool(more), None)
    assert read_one(line(next=more)).warning is None


def test_a_wacz_may_be_nested_only_so_deep():
    data = writers.wacz_of_waczs(PAGES)
    assert read(data)[0].position == "crawl-0.wacz, archive/a.warc.gz, record 1"
    assert read(data := writers.zipped({"a.wacz": data}))[0].url == URL
    assert "limit of 3 levels" in read_one(writers.zipped({"a.wacz": data})).reason


@pytest.mark.parametrize(
    ("pack", "outcome"),
    [
        (bytes, URL),
        (lambda data: data[:20], "dictionary is damaged"),
        (lambda data: zstandard.compress(data + bytes(9 << 20)), "limit of 8 MiB"),
    ],
)
def test_a_zstd_dictionary_is_used_or_its_fault_is_named(pack, outcome):
    [(_, found)] = outline(writers.zstd_warc(PAGES, pack))
    assert outcome in found


def test_the_url_helps_to_find_an_undeclared_charset():
    text = "<p>Šį"
    assert read_one(warc(response(text.encode("cp1257")), "https://a.lt/")).html.decode() == text
