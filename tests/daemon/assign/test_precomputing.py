"""A precomputed assignment saves the writer's work, and never changes its result."""

import asyncio
import shutil

import pytest

from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.assign.precomputing import Precomputer
from formgrove.daemon.demo import SAMPLE_SITE
from formgrove.daemon.engine import running_engine
from formgrove.daemon.ingest.results import store_arrivals
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.opening import open_for_writing
from formgrove.models.pages.features import PageFeatures
from tests.daemon.rebuild.test_generations import LEAF, RECORDS, SHOP, add, copy_of, rebuild
from tests.daemon.store.crawling import arrivals_of

NEW = [copy_of(SHOP, "https://new.example/"), copy_of(LEAF, f"https://{SAMPLE_SITE}/new")]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built") / "store"
    add(folder, *RECORDS)
    rebuild(folder)
    return folder


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "store")


def precomputed_arrivals(folder, records):
    arrivals, precomputer = arrivals_of(records), Precomputer(folder)
    for arrival in arrivals:
        page = PageFeatures.from_bytes(arrival.fetch.page.features)
        arrival.precomputed = precomputer.precompute(page)
    return arrivals


def outcome(folder, arrivals, live):
    with open_for_writing(folder) as db:
        db.begin()
        results = store_arrivals(db, live, arrivals)[0]
        db.rollback()
    return results


def test_the_writer_needs_no_model_for_what_was_precomputed(folder):
    expected = outcome(folder, arrivals_of(NEW), LiveAssigner())
    assert expected[0].domain
    assert expected[1].sections
    without_models = LiveAssigner()
    without_models.models = None
    assert outcome(folder, precomputed_arrivals(folder, NEW), without_models) == expected


def test_the_parsers_precompute_a_bulk_requests_assignments(folder):
    records = [*NEW, *(copy_of(SHOP, f"https://new-{n}.example/") for n in range(20))]
    expected = outcome(folder, arrivals_of(records), LiveAssigner())

    async def scenario():
        settings = Settings(data=folder, workers=1, model="none", auto_rebuild=False)
        async with running_engine(settings) as engine:
            engine.live.models = None
            return await engine.pipeline.ingest(records, "http")

    assert asyncio.run(scenario()) == expected


def test_an_assignment_from_an_earlier_generation_is_not_used(folder):
    arrivals = precomputed_arrivals(folder, NEW)
    add(folder, copy_of(LEAF, f"https://{SAMPLE_SITE}/other"))
    rebuild(folder, domains=2)
    expected = outcome(folder, arrivals_of(NEW), LiveAssigner())
    assert outcome(folder, arrivals, LiveAssigner()) == expected


def test_nothing_is_precomputed_twice(folder):
    again = [copy_of(SHOP, SHOP), copy_of(LEAF, LEAF), NEW[0], NEW[0]]
    found = [arrival.precomputed for arrival in precomputed_arrivals(folder, again)]
    assert [bool(f.by_rank or f.placement) for f in found] == [False, False, True, False]
