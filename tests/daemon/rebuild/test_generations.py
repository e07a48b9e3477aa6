"""Rebuilds of the generated sample crawl."""

import asyncio
import dataclasses
import random
import shutil

import msgspec
import pytest

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.demo import SAMPLE_SITE, sample_topics
from formgrove.daemon.engine import running_engine
from formgrove.daemon.ingest.writing import store_arrivals
from formgrove.daemon.jobs.stored_facts import read_facts, sites_due
from formgrove.daemon.queries.pages.assignments import lookup
from formgrove.daemon.queries.sites.trees import site_tree
from formgrove.daemon.queries.topics.domains import list_domains
from formgrove.daemon.rebuild.builder import build
from formgrove.daemon.rebuild.orders import Describe, DomainJob, SiteJob
from formgrove.daemon.rebuild.publishing import clear_replaced, publish
from formgrove.daemon.rebuild.staging import stage_domains, stage_tree
from formgrove.daemon.settings import Recipe, Settings
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.file.opening import open_for_writing, open_snapshot
from formgrove.daemon.store.state import read_state
from tests.daemon.store.crawling import (
    all_assignments,
    arrivals_of,
    column,
    gone,
    sample_records,
    write,
)

RECORDS = sample_records()
BY_URL = {record.url: record for record in RECORDS}
SHOP = next(iter(sample_topics()))
LEAF = max((url for url in BY_URL if SAMPLE_SITE in url), key=lambda url: (url.count("/"), url))


def copy_of(url, new_url):
    return msgspec.structs.replace(BY_URL[url], url=new_url, backlinks=())


def answers(db):
    return list(all_assignments(db)), list_domains(db), site_tree(db, SAMPLE_SITE)


def layout_of(sections):
    """Less the sources, whose ids follow their order of arrival, and their domains."""
    return [
        (s.id, s.label, s.size, s.front_page, s.pattern, layout_of(s.children)) for s in sections
    ]


def stored_models(db):
    owners = {"domain_set": ["domains", "assignments"], "tree": ["sections", "placements"]}
    return {
        table: column(db, f"SELECT DISTINCT {owner} FROM {table}")
        for owner, tables in owners.items()
        for table in tables
    } | {table: column(db, f"SELECT id FROM {table}") for table in ("domain_sets", "trees")}


async def stage(store, domains=None):
    """A rebuild up to the swap, in this process."""
    folder = str(store.folder)
    built = build(DomainJob(folder, Recipe(domains)))
    built.domains = build(Describe(built.domains, built.model, "en", {}, {}))
    staged = [await stage_domains(store, built)]
    for site in await store.read(sites_due, 0):
        [site_id] = await store.read(column, f"SELECT id FROM sites WHERE name = '{site}'")
        staged.append(await stage_tree(store, build(SiteJob(folder, site_id))))
    return staged


def rebuild(folder, domains=None, *, meanwhile=()):
    async def scenario(store, live):
        staged = await stage(store, domains)
        await store.write(store_arrivals, live, arrivals_of(meanwhile))
        await publish(store, live, staged)
        await clear_replaced(store, staged)

    with Store.open(folder) as store:
        asyncio.run(scenario(store, LiveAssigner()))


def add(folder, *records):
    with open_for_writing(folder) as db:
        return write(db, *records)


def run_engine(folder, scenario, **settings):
    async def run():
        defaults = Settings(data=folder, model="none", workers=1, auto_rebuild=False)
        async with running_engine(dataclasses.replace(defaults, **settings)) as engine:
            await scenario(engine)

    asyncio.run(run())


async def rebuilds_due(engine):
    return [due for due in await engine._find_due_jobs() if due.job.kind in ("topics", "sections")]


async def until(condition):
    async with asyncio.timeout(90):
        while not await condition():
            await asyncio.sleep(0.05)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    add(folder, *RECORDS)
    rebuild(folder)
    return folder


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "data")


@pytest.mark.parametrize("domains", [None, 3])
def test_a_first_rebuild_is_the_same_in_any_order_of_arrival(tmp_path, domains):
    outcomes = []
    for seed in range(2):
        folder = tmp_path / str(seed)
        add(folder, *random.Random(seed).sample(RECORDS, len(RECORDS)))
        rebuild(folder, domains)
        with open_snapshot(folder) as db:
            pages, listed, tree = answers(db)
        placed = [(p.url, p.domain, p.score, p.sections) for p in pages]
        outcomes.append((placed, listed, layout_of(tree.sections)))
    assert outcomes[0] == outcomes[1]
    assert len(listed.domains) > 1 and tree.sections
    if domains:
        assert (len(listed.domains), listed.unassigned) == (domains, 0)


def test_a_new_source_and_a_new_page_are_assigned_at_once(folder):
    source, leaf = add(
        folder, copy_of(SHOP, "https://new.example/"), copy_of(LEAF, f"{LEAF.rstrip('/')}-2/")
    )
    with open_snapshot(folder) as db:
        assert (source.state, source.domain) == ("assigned", lookup(db, SHOP).domain)
        assert (leaf.role, leaf.sections) == ("live", lookup(db, LEAF).sections)
    assert 0 < source.score <= 1 and 0 < leaf.section_score <= 1
    assert leaf.sections and source.generation == 1


def test_what_comes_or_goes_during_a_rebuild_is_in_the_new_generation(folder):
    new_site, new_leaf = "https://new.example/", f"{LEAF.rstrip('/')}-2/"
    with open_snapshot(folder) as db:
        shop, leaf, domains = lookup(db, SHOP), lookup(db, LEAF), list_domains(db)
    add(folder, copy_of(LEAF, f"{LEAF.rstrip('/')}-3/"))
    late = [copy_of(SHOP, new_site), copy_of(LEAF, new_leaf), gone(SHOP), gone(LEAF)]
    rebuild(folder, meanwhile=late)
    with open_snapshot(folder) as db:
        assert (lookup(db, new_site).domain, lookup(db, new_site).generation) == (shop.domain, 2)
        assert lookup(db, new_leaf).sections == leaf.sections
        assert list_domains(db).domains == domains.domains
        assert db["placements"].count == site_tree(db, SAMPLE_SITE).pages
        assert sites_due(db, 0) == [SAMPLE_SITE]
        facts = read_facts(db, Settings(data=folder))
        assert facts.state.page_changes > facts.built.page_changes
        assert set(map(tuple, stored_models(db).values())) == {(2,)}


def test_a_site_that_has_gone_loses_its_tree(folder):
    add(folder, *(gone(url) for url in BY_URL if SAMPLE_SITE in url))
    rebuild(folder)
    with open_snapshot(folder) as db:
        assert (db["trees"].count, db["sections"].count, sites_due(db, 0)) == (0, 0, [])


def test_a_restart_serves_the_same_answers_and_drops_a_half_done_rebuild(folder):
    add(folder, copy_of(SHOP, "https://new.example/"), copy_of(LEAF, f"{LEAF}more"))
    with open_snapshot(folder) as db:
        before, models = answers(db), stored_models(db)
    with Store.open(folder) as store:
        asyncio.run(stage(store))

    async def scenario(engine):
        assert not await rebuilds_due(engine)
        assert await engine.store.read(answers) == before
        assert await engine.store.read(stored_models) == models

    run_engine(folder, scenario, auto_rebuild=True)


def test_a_failed_rebuild_leaves_the_old_generation_serving(folder):
    add(folder, copy_of(LEAF, f"{LEAF}more"))

    async def scenario(engine):
        before = await engine.store.read(answers)
        await engine.store.write(column, "UPDATE page_contents SET features = x'00'")
        notes = await (await engine.rebuilder.rebuild())
        assert sorted(failure.partition(" failed: ")[0] for failure in notes.failures) == [
            "rebuilding the domains",
            f"rebuilding the site {SAMPLE_SITE}",
        ]
        assert await engine.store.read(answers) == before
        [new] = await engine.pipeline.ingest([copy_of(SHOP, "https://new.example/")], "http")
        assert (new.state, new.generation) == ("assigned", 1)

    run_engine(folder, scenario)


def test_only_changed_sites_are_rebuilt_and_ids_last(folder):
    mirror = [
        copy_of(url, url.replace(SAMPLE_SITE, "mirror.example"))
        for url in BY_URL
        if SAMPLE_SITE in url
    ]
    add(folder, *mirror, *RECORDS)

    async def scenario(engine):
        read = engine.store.read
        shop, old_tree = await read(lookup, SHOP), await read(site_tree, SAMPLE_SITE)
        assert not (await (await engine.rebuilder.rebuild())).failures
        after = await read(lookup, SHOP)
        assert (after.domain, after.source, after.generation) == (shop.domain, shop.source, 2)
        tree = await read(site_tree, SAMPLE_SITE)
        assert layout_of(tree.sections) == layout_of(old_tree.sections)
        models = await read(stored_models)
        assert (models["trees"], models["domain_sets"]) == ([1, 2], [2])
        section_ids = await read(column, "SELECT id FROM sections")
        assert len(set(section_ids)) == len(section_ids)

    run_engine(folder, scenario)


def test_the_first_rebuild_comes_by_itself_once_there_is_enough(tmp_path):
    async def scenario(engine):
        async def is_built():
            has_domains = (await engine.store.read(read_state)).domain_set
            return has_domains and (await engine.store.read(lookup, LEAF)).sections

        [alone] = await engine.pipeline.ingest([BY_URL[SHOP]], "http")
        assert (alone.state, alone.score, alone.generation) == ("awaiting_rebuild", None, 0)
        assert not await rebuilds_due(engine)
        await engine.pipeline.ingest(RECORDS, "http")
        await until(is_built)
        assert (await engine.store.read(lookup, SHOP)).state == "assigned"

    run_engine(tmp_path, scenario, auto_rebuild=True)


def test_pages_are_taken_and_assigned_while_the_rebuilding_process_runs(folder):
    async def scenario(engine):
        rebuilding = await engine.rebuilder.rebuild()
        urls = []
        while not rebuilding.done():
            urls.append(f"https://new-{len(urls)}.example/")
            [result] = await engine.pipeline.ingest([copy_of(SHOP, urls[-1])], "http")
            assert result.state == "assigned"
            await asyncio.wait([rebuilding], timeout=0.05)
        assert not rebuilding.result().failures
        for url in urls:
            served = await engine.store.read(lookup, url)
            assert (served.state, served.generation) == ("assigned", 2)

    run_engine(folder, scenario)


def test_too_few_sources_is_a_remark_and_no_failure(tmp_path):
    add(tmp_path, BY_URL[SHOP])

    async def scenario(engine):
        notes = await (await engine.rebuilder.rebuild())
        assert not notes.failures
        assert notes.remarks == ["No domains yet: 8 need as many sources, and only 1 can be used."]

    run_engine(tmp_path, scenario, domains=8)
