import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from formgrove.streams import MAX_PAGE_BYTES, BadRecord, CrawlRecord, to_native
from tests.streams.samples import URL, line, read_one

HUB = "https://hub.example/"


def test_reads_every_field_and_ignores_others():
    text = line(
        html="<p>café",
        status=301,
        content_type="Text/HTML; charset=latin-1",
        fetched_at="2025-01-01T00:00:00Z",
        redirected_from=["http://a.example/"],
        location="/new",
        backlinks=[HUB],
        searchable=False,
        depth=3,
    )
    assert read_one(text) == CrawlRecord(
        url=URL,
        html="<p>café".encode(),
        status=301,
        content_type="text/html",
        fetched_at=1735689600,
        redirected_from=("http://a.example/",),
        location="/new",
        backlinks=(HUB,),
        searchable=False,
        position="line 1",
        charset="latin-1",
    )


@pytest.mark.parametrize(
    ("fields", "name", "value"),
    [
        ({"status": "404"}, "status", 404),
        ({"status": 404.0}, "status", 404),
        ({"searchable": "TRUE"}, "searchable", True),
        ({"searchable": 0}, "searchable", False),
        ({"backlinks": HUB}, "backlinks", (HUB,)),
        ({"backlinks": [HUB, None, ""]}, "backlinks", (HUB,)),
        ({"fetchedAt": 1735689600}, "fetched_at", 1735689600),
        ({"location": {"city": "Oslo"}}, "location", None),
    ],
)
def test_reads_values_as_exports_write_them(fields, name, value):
    assert getattr(read_one(line(**fields)), name) == value


@pytest.mark.parametrize("blank", [None, "", float("nan")])
def test_a_blank_optional_field_is_absent(blank):
    text = line(status=blank, fetched_at=blank, backlinks=blank, searchable=blank)
    assert read_one(text) == read_one(line())


@pytest.mark.parametrize(
    "fields", [{"html": ""}, {"html": None, "status": 404}, {"html": None, "content_type": "a/b"}]
)
def test_a_fetch_with_no_page_is_still_a_record(fields):
    assert read_one(line(**fields)).html == b""


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (b'{"at": "x", "body": ""}', 'no "url"; its fields are: "at", "body" (empty)'),
        (line(html=None), 'the record has no "html"'),
        (line(url=7), '"url" must be a string, not 7'),
        (line(html=["<p>", "<b>"]), '"html" must be a string, not a list'),
        (line(status="ok"), '"status" must be an HTTP status code such as 200, not "ok"'),
        (line(backlinks=[1]), '"backlinks" must be a list of URLs, not a list'),
        (line(searchable="maybe"), '"searchable" must be true or false, not "maybe"'),
        (line(fetched_at="soon"), '"fetched_at" is not a known date: "soon"'),
    ],
)
def test_a_bad_field_is_named(text, reason):
    record = read_one(text)
    assert reason in record.reason
    assert (record.position, record.raw) == ("line 1", text.strip())


def test_a_page_may_reach_the_limit_but_not_pass_it():
    assert len(read_one(line(html="x" * MAX_PAGE_BYTES)).html) == MAX_PAGE_BYTES
    assert read_one(line(html="x" * (MAX_PAGE_BYTES + 1))) == BadRecord(
        reason="the HTML is over the limit of 16 MiB for one page", position="line 1", url=URL
    )


urls = st.text(min_size=1)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    st.builds(
        CrawlRecord,
        url=urls,
        html=st.text().map(str.encode),
        status=st.sampled_from([200, 301, 404]),
        content_type=st.sampled_from([None, "text/html", "application/pdf"]),
        fetched_at=st.none() | st.floats(0, 4e9),
        redirected_from=st.lists(urls, max_size=2).map(tuple),
        backlinks=st.lists(urls, max_size=2).map(tuple),
        searchable=st.none() | st.booleans(),
    )
)
def test_what_is_written_reads_back(record):
    assert read_one(to_native(record)) == replace(record, position="line 1")
