"""`fields` and `query`, and their routes, on the sample crawl."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest
from click.testing import CliRunner

from formgrove.daemon.cli import main


@pytest.fixture(scope="module")
def books(clustered):
    return clustered.get("/v1/pages", url="https://dogear.example/")["domain"]


def both(daemon, *words):
    """Return a command's JSON, which must be the same from the daemon and from its store."""
    places = ("--url", daemon.url), ("--data", daemon.data)
    asked, read = (CliRunner().invoke(main, [*map(str, (*words, "--json", *p))]) for p in places)
    assert (asked.exit_code, asked.stdout) == (0, read.stdout), asked.output + read.output
    return json.loads(asked.stdout)


def test_an_attribute_counts_the_sources_whose_fields_name_it(clustered, books):
    [author] = [
        a for a in both(clustered, "fields", books)["attributes"] if "Author" in a["labels"]
    ]
    assert "Author name" in author["labels"]
    members = clustered.get("/v1/sources", domain=books)["sources"]
    fields = [f for s in members for f in clustered.get(f"/v1/sources/{s['id']}")["fields"]]
    labels = [field["label"] for field in fields if field["attribute"] == author["id"]]
    assert (len(labels), set(labels)) == (author["sources"], set(author["labels"]))


def test_each_source_gets_a_request_or_a_reason(clustered, books):
    found = both(clustered, "query", "--domain", books, "author=Brontë & Co")
    members = {source["id"] for source in clustered.get("/v1/sources", domain=books)["sources"]}
    assert {one["source"] for one in found["requests"] + found["skipped"]} == members
    assert {one["cause"] for one in found["skipped"]} <= {"no_field"}
    assert found["requests"]
    for request in found["requests"]:
        sent = parse_qs(urlsplit(request["url"]).query)
        [name] = [name for name in sent if sent[name] == ["Brontë & Co"]]
        sets_a_menu = any('is set to "Author' in note for note in request["notes"])
        assert request["exact"] == (name.startswith("author") or sets_a_menu)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "empty"),
        ({"colour": "red"}, "no attribute `colour`; it has"),
        ({"author": " "}, "has no value"),
        ({"author": "A", "Author name": "B"}, "give only one"),
        ({"author": "A" * 1001}, "1,000 characters"),
        ({"values": {"author": "A"}, "limit": 3}, "go in the URL"),
    ],
)
def test_a_bad_query_is_refused_with_its_cause(clustered, books, body, cause):
    status, _, answer = clustered.request("POST", f"/v1/domains/{books}/queries", body)
    assert (status, cause in json.dumps(answer)) == (400, True), answer
