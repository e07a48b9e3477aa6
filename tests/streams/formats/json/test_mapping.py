import re
from io import BytesIO

import pytest

from formgrove.streams import parse_fields, read_stream
from tests.streams.samples import URL, line, read_one
from tests.streams.writers import DATE, SECONDS, ache, lines

OWN = lines([{"address": URL, "page": {"bodies": ["<p>"], "dc.date": DATE}, "status": "new"}])


def mapped(data, text):
    [record] = read_stream(BytesIO(data), fields=parse_fields(text))
    return record


@pytest.mark.parametrize("html", ["page.bodies.0", ".page.bodies[0]", "Page.Bodies"])
def test_follows_nested_paths(html):
    page = mapped(OWN, f"url=address,html={html},fetched_at=page.dc.date")
    assert (page.url, page.html, page.fetched_at) == (URL, b"<p>", SECONDS)


def test_without_a_mapping_the_error_proposes_one_that_works():
    data = lines([{"page": {"markup": "<p>"}, "address": URL, "$(x)": "<p>longer"}])
    assert read_one(data).reason == (
        'the record has no "url"; its fields are: "address", "$(x)", "page.markup"; '
        "map them as in --fields url=address,html=page.markup"
    )
    assert mapped(data, read_one(data).reason.split()[-1]).html == b"<p>"


def test_a_mistyped_path_is_named():
    assert 'no "url" at "adress"' in mapped(OWN, "url=adress").reason


@pytest.mark.parametrize("data", [line(status=301, location="/b"), lines([ache(URL, "<p>")])])
def test_known_shapes_are_still_read(data):
    assert mapped(data, "url=location,html=page.body") == read_one(data)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("link", "is not FIELD=PATH"), ("link=url", "not one of url, "), ("url=a,URL=b", "twice")],
)
def test_a_bad_mapping_is_explained(text, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        parse_fields(text)
