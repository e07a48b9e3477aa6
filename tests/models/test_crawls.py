import pytest

from formgrove import BadRecord, CrawlRecord, sources_of

BOX = "<form action=/find><input type=search name=q></form>"


def record(path, words="", **fields):
    html = f"<p>{words}</p>{BOX}".encode()
    return CrawlRecord(url=f"https://example.org/{path}", html=html, **fields)


def test_a_repeated_form_is_one_source_with_the_text_of_twenty_pages_in_any_order():
    records = [record(n, f"word{chr(97 + n)}") for n in range(26)]
    [source] = sources_of(records)
    assert [*source.page["body"].values()] == [1 / 20] * 20
    assert sources_of(records[::-1] + records) == [source]


def test_a_box_on_its_own_results_page_is_the_sites_box():
    assert len(sources_of([record("find?q=maps"), record("")])) == 1


def test_the_latest_fetch_counts():
    records = [record("", "newer", fetched_at=2), record("", "older", fetched_at=1)]
    for order in records, records[::-1]:
        assert [source.page["body"] for source in sources_of(order)] == [{"newer": 1}]


def test_records_without_a_usable_page_are_passed_over():
    assert not sources_of(
        [
            BadRecord(reason="not JSON"),
            CrawlRecord(url="https://example.org/a.pdf", content_type="application/pdf"),
            record("missing", status=404),
            record("slow", error="timed out"),
            {"url": "ftp://example.org/", "html": BOX},
            {"url": "https://example.org/", "html": BOX, "searchable": False},
        ]
    )


def test_a_file_name_is_refused():
    with pytest.raises(TypeError, match="read_files"):
        sources_of("crawl.jsonl")
