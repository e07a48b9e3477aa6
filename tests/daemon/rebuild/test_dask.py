"""Rebuilds of generated pages on a real Dask scheduler with two worker processes."""

import asyncio
import os
import shutil
import sys
from contextlib import aclosing

import psutil
import pytest
from msgspec.structs import replace

from formgrove.daemon.jobs import runner
from formgrove.daemon.jobs.stored_facts import sites_due
from formgrove.daemon.processes.children import RequestFailed
from formgrove.daemon.rebuild.builder import build
from formgrove.daemon.rebuild.executors import ClusterOutage, DaskCluster
from formgrove.daemon.rebuild.orders import BuiltTree, SiteJob
from formgrove.daemon.store.file.opening import open_snapshot
from formgrove.daemon.store.state import read_state
from formgrove.streams import to_native
from tests.daemon.rebuild.test_generations import RECORDS, add, rebuild, run_engine, until
from tests.daemon.store.crawling import all_assignments, column, page
from tests.daemon_process import formgrove, wait_for
from tests.dask_cluster import Cluster

pytestmark = pytest.mark.slow

PATIENCE = "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT"
SITES = [
    page(f"https://s{site}.example/{topic}/{n}", f"{topic} {n}")
    for site in range(8)
    for topic in ("maps", "pens")
    for n in range(12)
]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("dask"))
    cluster.start_scheduler()
    try:
        cluster.start_worker(1, PYTHONHASHSEED="1")
        cluster.start_worker(2, PYTHONHASHSEED="2", OMP_NUM_THREADS="4", OPENBLAS_NUM_THREADS="4")
        yield cluster
    finally:
        cluster.kill()


@pytest.fixture
def cluster(running):
    with running.connect() as running.client:
        yield running
    running.release()


@pytest.fixture
def folder(tmp_path):
    add(tmp_path / "store", *SITES)
    return tmp_path / "store"


def tasks_on(cluster):
    return cluster.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))


async def soon(condition):
    await asyncio.to_thread(wait_for, condition)


def without(module, folder):
    """Variables under which a command's own process can't import the module."""
    hide = f"import sys\nif '-m' not in sys.orig_argv: sys.modules[{module!r}] = None"
    (folder / "sitecustomize.py").write_text(hide)
    return {"PYTHONPATH": ":".join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))}


def result_in(folder):
    with open_snapshot(folder) as db:
        models = [column(db, f"SELECT model FROM {table}") for table in ("domain_sets", "trees")]
        # A slow rebuild is swapped in as several generations.
        return [replace(page, generation=0) for page in all_assignments(db)], models


def test_the_result_is_the_local_one_though_the_command_never_imports_dask(cluster, folder):
    add(folder, *RECORDS)
    local = shutil.copytree(folder, folder.with_name("local"))
    rebuild(local)
    flags = ("--data", folder, "--workers", 1, "--dask", cluster.address)
    done = formgrove(
        "cluster", *flags, stdin=to_native(SITES[0]), env=without("dask", folder.parent)
    )
    assert done.returncode == 0, done.stderr
    assignments, (domain_sets, trees) = result_in(folder)
    assert (assignments, [domain_sets, trees]) == result_in(local)
    assert (len(domain_sets), len(trees)) == (1, 9)
    ran = cluster.client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(ran) == 2 and all(ran.values())
    wait_for(lambda: not tasks_on(cluster))


def test_sites_build_at_once_within_a_bound_and_stopping_cancels_them(cluster, folder, monkeypatch):
    looks_for_room, most_at_once = [], DaskCluster.most_at_once

    def note_look(executor, pages):
        looks_for_room.append(pages)
        return most_at_once(executor, pages)

    monkeypatch.setattr(DaskCluster, "most_at_once", note_look)

    async def scenario(engine):
        await engine.rebuilder.rebuild()
        await soon(lambda: len(cluster.held()) == 3 and tasks_on(cluster) >= 6)
        looks_for_room.clear()
        await soon(lambda: len(looks_for_room) >= 3)
        assert tasks_on(cluster) == 6  # Two for each thread, of eight sites.

    cluster.hold()
    run_engine(folder, scenario, dask=cluster.address)
    wait_for(lambda: not tasks_on(cluster) and not any(map(psutil.pid_exists, cluster.held())))


@pytest.mark.parametrize(
    ("version", "cause"),
    [(None, "can't load Formgrove"), ("0.0.1", "has Formgrove 0.0.1; install")],
)
def test_a_worker_without_this_formgrove_is_named(cluster, folder, version, cause):
    def pretend(dask_worker):
        patch = dask_worker.patch = pytest.MonkeyPatch()
        if version:
            patch.setattr("formgrove.daemon.rebuild.dask_task._LOADED_VERSION", version)
        else:
            for name in [name for name in sys.modules if name.startswith("formgrove")]:
                patch.delitem(sys.modules, name)
            patch.setitem(sys.modules, "formgrove", None)

    async def scenario():
        async with aclosing(DaskCluster(cluster.address)) as executor:
            with pytest.raises(ClusterOutage, match=rf"its worker tcp://127.0.0.1:\d+ {cause}"):
                await executor.build(SiteJob(str(folder), 1), BuiltTree, 60)

    cluster.client.run(pretend)
    try:
        asyncio.run(scenario())
    finally:
        cluster.client.run(lambda dask_worker: dask_worker.patch.undo())


def test_a_timeout_a_killed_worker_and_then_no_workers(cluster, folder, monkeypatch):
    monkeypatch.setenv(PATIENCE, "60s")
    job = SiteJob(str(folder), 1)

    async def outage():
        async with aclosing(DaskCluster(cluster.address)) as executor:
            with pytest.raises(ClusterOutage) as raised:
                await executor.build(job, BuiltTree, 60)
        return str(raised.value)

    async def scenario():
        async with aclosing(DaskCluster(cluster.address)) as executor:
            cluster.hold()
            with pytest.raises(RequestFailed, match=r"longer than the limit of 0\.2 seconds"):
                await executor.build(job, BuiltTree, 0.2)
            await soon(lambda: not tasks_on(cluster))
            await soon(lambda: not any(map(psutil.pid_exists, cluster.held())))

            cluster.hold()
            building = asyncio.gather(*(executor.build(job, BuiltTree, 60) for _ in range(3)))
            await soon(lambda: len(cluster.held()) == 3)
            cluster.kill_worker()
            await soon(lambda: executor.most_at_once(pages=24) == 2)
            cluster.release()
            assert await building == [build(job)] * 3

        cluster.kill_worker()
        # The same setting limits connecting, so on a slow machine that may fail first.
        for seconds in (1, 4, 16):
            monkeypatch.setenv(PATIENCE, f"{seconds}s")
            if "its scheduler" not in (cause := await outage()):
                break
        assert f"no workers for {seconds} seconds" in cause

    asyncio.run(scenario())


def test_the_daemon_outlasts_a_lost_scheduler_and_recovers_unasked(
    running, folder, monkeypatch, caplog
):
    monkeypatch.setenv(PATIENCE, "60s")
    monkeypatch.setattr(runner, "_LONGEST_OUTAGE_PAUSE_SECONDS", 0)
    running.hold()

    async def scenario(engine):
        async def all_is_built():
            return not await engine.store.read(sites_due, 0)

        rebuilding = await engine.rebuilder.rebuild()
        with running.connect() as running.client:
            await soon(lambda: tasks_on(running))
        monkeypatch.setenv(PATIENCE, "1s")  # Only for the attempts that are certain to fail.
        running.kill()
        [failure] = (await rebuilding).failures
        assert f"{running.address} can't be used: its scheduler stopped answering" in failure
        await soon(lambda: "can't connect to its scheduler" in caplog.text)
        [result] = await engine.pipeline.ingest([page("https://late.example/")], "file")
        assert result.status == "stored" and not engine.problems()
        assert (await engine.store.read(read_state)).generation == 0

        monkeypatch.setenv(PATIENCE, "60s")
        running.release()
        running.start_scheduler()
        running.start_worker(1)
        await until(all_is_built)

    # No site grows by this much, so only the rebuild that is owed can start.
    run_engine(folder, scenario, dask=running.address, auto_rebuild=True, rebuild_growth=100)


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("tcp://127.0.0.1:1", "install Formgrove with its extra, formgrove[dask]"),
        ("http://127.0.0.1:1", "neither tcp://HOST:PORT nor tls://HOST:PORT"),
    ],
)
def test_a_missing_extra_or_a_bad_address_is_one_line_at_the_start(tmp_path, address, cause):
    flags = ("--data", tmp_path / "store", "--port", 0, "--dask", address)
    done = formgrove("serve", *flags, env=without("distributed", tmp_path))
    [line] = done.stderr.splitlines()
    assert done.returncode and cause in line and not (tmp_path / "store").exists()
