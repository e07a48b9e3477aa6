import pytest

from formgrove.daemon.demo import SAMPLE_SITE, sample_crawl, sample_topics


def every(served, path, key, **query):
    """Follow the cursor to the end, two items at a time."""
    items, cursor = [], ""
    while cursor is not None:
        answer = served.get(path, limit=2, cursor=cursor, **query)
        assert len(answer[key]) == 2 or answer["next_cursor"] is None
        items += answer[key]
        cursor = answer["next_cursor"]
    return items


def test_each_domain_pages_through_exactly_its_sources(served):
    answer = served.get("/v1/domains")
    sizes = [domain["size"] for domain in answer["domains"]]
    assert len(sizes) > 1 and sizes == sorted(sizes, reverse=True)
    assert answer["generation"] == served.get("/v1/status")["generation"]
    everything = every(served, "/v1/sources", "sources")
    assert len(everything) == sum(sizes) + answer["unassigned"]
    for domain in answer["domains"]:
        members = every(served, f"/v1/domains/{domain['id']}/sources", "sources")
        assert members == [source for source in everything if source["domain"] == domain["id"]]
        assert len(members) == domain["size"] and domain["label"]
        detail = served.get(f"/v1/domains/{domain['id']}")
        assert detail.items() >= domain.items()
        assert detail["typical_sources"] and all(s in members for s in detail["typical_sources"])


def test_a_source_says_how_to_query_it_and_lists_filter_by_kind(served):
    form = """<form action="/find" method="POST"><label>Title <input name="title"></label>
        <label>Author <input name="author"></label><input type="hidden" name="shelf" value="7">
        <label>Binding <select name="binding"><option value="h">Hardback<option value="p">Paperback
        </select></label><button>Search</button></form>"""
    box = '<form action="/s"><input type="search" name="q"><button>Search</button></form>'
    urls = [f"https://detail.example/{name}" for name in ("a", "b", "box")]
    first, _, keyword = served.post(
        [
            {"url": url, "html": html, "searchable": True}
            for url, html in zip(urls, [form, form, box], strict=True)
        ]
    )
    source = served.get(f"/v1/sources/{first['source']}")
    assert (source["action"], source["method"].upper()) == ("https://detail.example/find", "POST")
    assert (source["kind"], source["pages"]) == ("structured", urls[:2])
    fields = {field["name"]: field for field in source["fields"]}
    assert (fields["author"]["label"], fields["shelf"]["value"]) == ("Author", "7")
    assert fields["binding"]["options"] == [
        {"value": "h", "text": "Hardback", "selected": True},
        {"value": "p", "text": "Paperback", "selected": False},
    ]
    for kind, result in [("structured", first), ("keyword", keyword)]:
        found = every(served, "/v1/sources", "sources", site="WWW.Detail.example", kind=kind)
        assert [source["id"] for source in found] == [result["source"]]


def test_a_domain_s_sources_filter_by_kind(served):
    domain = served.get("/v1/pages", url=next(iter(sample_topics())))["domain"]
    path = f"/v1/domains/{domain}/sources"
    members = every(served, path, "sources")
    for kind in ("keyword", "structured"):
        wanted = [source for source in members if source["kind"] == kind]
        assert every(served, path, "sources", kind=kind) == wanted


def test_sites_add_up_to_the_status(served):
    sites, status = every(served, "/v1/sites", "sites"), served.get("/v1/status")
    names = [site["site"] for site in sites]
    assert names == sorted(set(names)) and len(names) == status["sites"]
    for count in ("pages", "sources"):
        assert sum(site[count] for site in sites) == status[count]


def test_the_tree_agrees_with_its_pages_assignments(served):
    tree = served.get(f"/v1/sites/WWW.{SAMPLE_SITE}/tree")
    pages = [served.get("/v1/pages", url=record["url"]) for record in sample_crawl()]
    paths = [page["sections"] for page in pages if page["site"] == SAMPLE_SITE]
    assert (tree["site"], tree["pages"]) == (SAMPLE_SITE, len(paths))

    def check(sections, above):
        for section in sections:
            path = [*above, section["id"]]
            assert section["label"]
            assert section["size"] == sum(p[: len(path)] == path for p in paths) > 0
            check(section["children"], path)

    assert len(tree["sections"]) > 1
    check(tree["sections"], [])


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/v1/pages", 400, "`url` is missing"),
        ("/v1/pages?url=nonsense", 400, "nonsense"),
        ("/v1/pages?url=https://absent.example/", 404, "absent.example"),
        ("/v1/domains/999999", 404, "no domain 999999"),
        ("/v1/domains/999999/sources", 404, "no domain 999999"),
        ("/v1/domains/books", 404, "books"),
        ("/v1/sources/999999", 404, "no source 999999"),
        ("/v1/sources/" + "9" * 30, 404, "`id`"),
        ("/v1/sources?kind=other", 400, "`kind`"),
        ("/v1/sources?limit=0", 400, "`limit`"),
        ("/v1/sources?cursor=x", 400, "next_cursor"),
        ("/v1/sites/absent.example/tree", 404, "absent.example"),
        ("/v1/nothing", 404, "/openapi.json"),
        ("/v1/rebuild", 405, "GET"),
    ],
)
def test_a_refusal_is_json_and_names_the_cause(served, path, status, cause):
    answered, _, answer = served.request("GET", path)
    assert answered == status and cause in answer["error"]
