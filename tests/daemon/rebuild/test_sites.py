"""Many small generated sites: their trees, their ids, and how they keep out of each other's way."""

import asyncio
import shutil

import pytest

from formgrove.daemon.cli.tree_drawing import TreeDrawing
from formgrove.daemon.errors import NotFound
from formgrove.daemon.jobs import due
from formgrove.daemon.jobs.stored_facts import sites_due
from formgrove.daemon.queries.pages.assignments import lookup
from formgrove.daemon.queries.sites.listing import list_sites
from formgrove.daemon.queries.sites.sections import section_detail, unsectioned_pages
from formgrove.daemon.queries.sites.trees import site_tree
from formgrove.daemon.queries.sources.source_lists import list_sources
from formgrove.daemon.rebuild import builder, executors
from formgrove.daemon.store.file.opening import open_snapshot
from formgrove.daemon.store.state import read_state
from tests.daemon.rebuild.test_generations import add, rebuild, run_engine, until
from tests.daemon.store.crawling import box, column, gone, page

A, B = "a.example", "b.example"


def folder_of(site, topic, form=lambda n: ""):
    return [page(f"https://{site}/{topic}/{n}", f"{topic} {n}", box() + form(n)) for n in range(12)]


def ids(folder, site):
    with open_snapshot(folder) as db:
        return {section.label: section.id for section in site_tree(db, site).sections}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Each site has a box on every page. A also has 12 in `maps`, and one on 3 pages of `pens`."""
    folder = tmp_path_factory.mktemp("sites")
    add(folder, *folder_of(A, "maps", lambda n: box(f"/atlas-{'x' * n}")))
    add(folder, *folder_of(A, "pens", lambda n: box("/nibs") * (n < 3)), *folder_of(A, "inks"))
    add(folder, *folder_of(B, "maps"), *folder_of(B, "pens"))
    rebuild(folder, domains=2)
    return folder


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "data")


@pytest.fixture
def in_process(monkeypatch):
    """Build with no child process. Returns the jobs, and sites' ids to hold up, with until when."""
    jobs, held = [], {}

    async def build(self, job, kind, timeout):
        jobs.append(job)
        if release := held.get(getattr(job, "site_id", None)):
            await release.wait()
        return builder.build(job)

    monkeypatch.setattr(executors.LocalProcesses, "build", build)
    return jobs, held


def test_the_tree_points_at_where_each_source_lives(built, capsys):
    with open_snapshot(built) as db:
        tree = site_tree(db, A)
        inks, maps, pens = sorted(tree.sections, key=lambda section: section.label)
        assert len(list_sources(db, section=maps.id).sources) == 13
        nibs = lookup(db, f"https://{A}/pens/0").sources
    assert [(s.pages, s.home) for s in pens.sources] == [(3, "here"), (12, "above")]
    assert {s.id for s in pens.sources} == {s.id for s in nibs}
    assert [(d.id, d.sources) for d in pens.domains] == [(pens.sources[0].domain, 1)]
    assert (inks.domains, len(maps.sources), maps.source_counts.here) == ([], 10, 12)
    assert sum(domain.sources for domain in tree.domains) == 14
    TreeDrawing().print(tree)
    drawn = capsys.readouterr().out
    assert drawn.count("/search") == 1 and "on 36 of 36 pages" in drawn.splitlines()[1]
    assert f"id {pens.id})" in drawn.split(f"* source {pens.sources[0].id} ")[0].splitlines()[-2]
    assert "* and 2 more" in drawn


def test_a_section_s_pages_come_in_parts_with_their_roles(folder):
    late = f"https://{A}/pens/late"
    add(folder, page(late, "pens late"))
    pens = ids(folder, A)["pens"]
    with open_snapshot(folder) as db:
        first = section_detail(db, pens, limit=7)
        rest = section_detail(db, pens, cursor=first.next_cursor, limit=6)
        assert (first.size, rest.next_cursor) == (13, None)
        assert len({listed.url for listed in first.pages + rest.pages}) == 13
        assert all(p.role == lookup(db, p.url).role for p in first.pages + rest.pages)
        assert [listed.url for listed in section_detail(db, pens, role="live").pages] == [late]


def test_a_front_page_that_is_gone_is_replaced_before_any_rebuild(folder):
    section = ids(folder, B).popitem()[1]
    with open_snapshot(folder) as db:
        old = section_detail(db, section).front_page
    add(folder, gone(old))
    with open_snapshot(folder) as db:
        detail = section_detail(db, section)
        drawn = {each.id: each.front_page for each in site_tree(db, B).sections}
    assert old != detail.front_page == drawn[section]
    assert detail.front_page in [each.url for each in detail.pages]


def test_ids_last_are_unique_across_sites_and_never_come_back(folder):
    a, b = ids(folder, A), ids(folder, B)
    assert len({*a.values(), *b.values()}) == 5
    # Each step opens the store anew, as a restart does.
    add(folder, *(gone(r.url) for r in folder_of(A, "inks") + folder_of(B, "maps")))
    add(folder, *(gone(r.url) for r in folder_of(B, "pens")))
    rebuild(folder)
    add(folder, *folder_of(A, "caps"), *folder_of("c.example", "maps"))
    add(folder, *folder_of("c.example", "pens"))
    rebuild(folder)
    now = ids(folder, A)
    assert (now["maps"], now["pens"]) == (a["maps"], a["pens"])
    fresh = {now["caps"], *ids(folder, "c.example").values()}
    assert len(fresh) == 3 and min(fresh) > max(*a.values(), *b.values())
    with open_snapshot(folder) as db, pytest.raises(NotFound):
        section_detail(db, a["inks"])


def test_another_method_makes_sites_due_but_giving_none_does_not(folder, in_process):
    async def scenario(engine):
        assert not (await (await engine.rebuilder.rebuild())).failures

    run_engine(folder, scenario, section_method="scan")
    assert [job.method for job in in_process[0] if hasattr(job, "site_id")] == ["scan"] * 2
    with open_snapshot(folder) as db:
        counts = [len(sites_due(db, 0.1, method)) for method in (None, "scan", "outline")]
    assert counts == [0, 0, 2]


def test_one_page_sites_are_never_rebuilt(folder):
    add(folder, *(page(f"https://{n}.example/", form=box()) for n in range(20)))
    with open_snapshot(folder) as db:
        assert sites_due(db, 0) == sites_due(db, 0, "outline") == []
        assert [s.home for s in site_tree(db, "7.example").sources] == ["here"]


@pytest.mark.parametrize("step", ["building", "publishing"])
def test_a_failing_site_fails_alone(folder, in_process, step):
    add(folder, page(f"https://{A}/maps/new"), page(f"https://{B}/maps/new"))
    faults = {
        "building": "UPDATE page_contents SET features = x'00' "
        f"WHERE page_id = (SELECT id FROM pages WHERE url = 'https://{B}/maps/new')",
        "publishing": f"CREATE TRIGGER fault BEFORE UPDATE OF tree ON sites WHEN new.name = '{B}' "
        "BEGIN SELECT RAISE(ABORT, 'refused'); END",
    }

    async def scenario(engine):
        await engine.store.write(column, faults[step])
        [failure] = (await (await engine.rebuilder.rebuild())).failures
        assert failure.startswith(f"rebuilding the site {B} failed")
        assert await engine.store.read(sites_due, 0) == [B]
        assert (await engine.store.read(read_state)).domain_set == 2
        count = engine.metrics.registry.get_sample_value
        assert [
            count("formgrove_rebuilds_total", {"model": model, "result": "failure"})
            for model in ("domains", "sections")
        ] == [0, 1]

    run_engine(folder, scenario)


def test_a_huge_site_holds_up_neither_the_others_nor_the_domains(folder, in_process, monkeypatch):
    monkeypatch.setattr(due, "_PUBLISH_WITHIN_SECONDS", 0.05)
    add(folder, page(f"https://{A}/maps/new"), page(f"https://{B}/maps/new"))

    async def scenario(engine):
        async def only_it_is_left():
            left = await engine.store.read(sites_due, 0)
            return left == [A] and (await engine.store.read(read_state)).domain_set == 2

        pretend = f"UPDATE sites SET pages = 100000 WHERE name = '{A}' RETURNING id"
        [huge] = await engine.store.write(column, pretend)
        release = in_process[1][huge] = asyncio.Event()
        rebuilding = await engine.rebuilder.rebuild()
        await until(only_it_is_left)
        assert not rebuilding.done()
        shown = [(job.description, job.waits_for) for job in (await engine.status()).jobs]
        assert (f"rebuilding the site {A}", None) in shown
        release.set()
        assert not (await rebuilding).failures
        assert not await engine.store.read(sites_due, 0)

    run_engine(folder, scenario)


def test_an_ended_section_leads_to_the_one_that_has_its_pages(folder):
    before = ids(folder, A)
    for topic in ("pens", "inks"):
        trail = '<p class=breadcrumb><a href="/">Home</a> <a href="/writing">Writing</a>'
        moved = (page(f"https://{A}/{topic}/{n}", f"new {n}", trail) for n in range(3))
        add(folder, *moved, *(gone(f"https://{A}/{topic}/{n}") for n in range(3, 12)))
    rebuild(folder, domains=2)
    after = ids(folder, A)
    assert after.keys() == {"maps", "Writing"}
    with open_snapshot(folder) as db:
        for ended in "pens", "inks":
            assert section_detail(db, before[ended]).id == after["Writing"]
            assert list_sources(db, section=before[ended]).sources == []


def test_pages_in_no_section_are_counted_and_listed(folder):
    add(folder, page(f"https://{A}/", "Welcome"))
    rebuild(folder, domains=2)
    with open_snapshot(folder) as db:
        assert site_tree(db, A).unsectioned == 1
        assert [each.url for each in unsectioned_pages(db, A).pages] == [f"https://{A}/"]


@pytest.mark.parametrize("order", ["name", "pages", "sources", "sections"])
def test_sites_come_in_parts_in_any_order(folder, order):
    add(folder, *(page(f"https://{name}.example/", name) for name in "d0"))
    with open_snapshot(folder) as db:
        first = list_sites(db, order=order, limit=3)
        rest = list_sites(db, order=order, cursor=first.next_cursor)
        assert [s.site[0] for s in first.sites + rest.sites] == [
            *("0abd" if order == "name" else "ab0d")
        ]
        assert [s.site for s in list_sites(db, q="https://www.B.example/x").sites] == [B]
