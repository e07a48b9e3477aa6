"""A real daemon, with a worker that fails, a disk that fills, and SIGTERM under load."""

import os
import random
import resource
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from urllib.error import URLError

import psutil
import pytest

from formgrove.daemon.store.file.opening import log_size, open_snapshot
from tests.daemon.store.soundness import sound_urls
from tests.daemon_process import Daemon, formgrove, wait_for

pytestmark = pytest.mark.slow

FLAGS = ("--no-auto-rebuild", "--workers", 1)
COPYING = ("backup", "recover")
FAULTY_EXTRACTOR = """
import os, pathlib, signal, sys, time

if "formgrove.daemon.ingest.parser" in sys.orig_argv:
    from formgrove.models.pages import extraction

    def extract(url, *rest, real=extraction.extract_from_utf8):
        if not pathlib.Path(__file__).with_name("mended").exists():
            if url.endswith("crash"):
                os.kill(os.getpid(), signal.SIGKILL)
            if url.endswith("hang"):
                time.sleep(600)
        return real(url, *rest)

    extraction.extract_from_utf8 = extract
"""


def page(name, noise=0):
    filler = random.Random(name).randbytes(noise).hex()
    return {"url": f"https://shop.example/{name}", "html": f"<p>{name}<!-- {filler} -->"}


def test_a_worker_that_crashes_or_hangs_costs_one_page_which_can_be_replayed(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(FAULTY_EXTRACTOR)
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    pages = [page(name) for name in ("a", "crash", "b", "hang", "c")]
    flags = [*FLAGS, "--page-timeout", 1]
    with Daemon(tmp_path / "store", *flags, env={"PYTHONPATH": path}) as daemon:
        results = daemon.post(pages)
        assert [r["status"] for r in results] == ["stored", "rejected"] * 2 + ["stored"]
        crashed, hung = daemon.get("/v1/dead-letters")["dead_letters"]
        assert "crashed" in crashed["reason"] and "limit of 1 seconds" in hung["reason"]

        (tmp_path / "mended").touch()
        assert daemon.call("POST", "/v1/dead-letters/replay") == {"accepted": 2, "rejected": 0}
        assert sound_urls(daemon.data) == {record["url"] for record in pages}
        assert len(psutil.Process(daemon.process.pid).children()) == 1


def fill_and_free(daemon, limit, lift, cause):
    stored = {daemon.post([page("first")])[0]["url"]}
    limit()
    for number in range(200):
        status, _, answer = daemon.request("POST", "/v1/pages", [page(number, 100_000)])
        if status != 200:
            break
        stored.add(answer["results"][0]["url"])
    assert status == 503 and f"the store can't be written: {cause}" in answer["error"]
    assert "MB free" in answer["error"] and daemon.request("GET", "/readyz")[0] == 503
    assert daemon.get("/v1/status")["pages"] == len(stored)
    assert daemon.get("/v1/pages", url=page("first")["url"])["site"] == "shop.example"
    assert "formgrove_pages" in daemon.get("/metrics")

    lift()
    wait_for(lambda: daemon.request("GET", "/readyz")[0] == 200)
    [retried] = daemon.post([page(number, 100_000)])
    assert retried["status"] == "stored" and daemon.get("/v1/dead-letters")["total"] == 0
    assert sound_urls(daemon.data) == stored | {retried["url"]}
    assert "Traceback" not in daemon.log


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_file_size_limit_refuses_writes_until_it_is_lifted(daemon):
    def limit(size):
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    fill_and_free(
        daemon, lambda: limit(2_000_000), lambda: limit(resource.RLIM_INFINITY), "disk I/O error"
    )


@pytest.fixture
def small_disk(tmp_path, request):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={getattr(request, 'param', 8)}m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a tmpfs can't be mounted here; the test with a file size limit stands in")
    yield disk
    subprocess.run(["umount", disk], check=True)


def test_a_full_disk_refuses_writes_and_backups_until_there_is_room(small_disk):
    ballast = small_disk / "ballast"

    def fail_a_backup_and_free():
        refusal = formgrove("backup", small_disk / "copy", "--data", daemon.data)
        assert refusal.returncode == 1 and "full" in refusal.stderr
        assert not list(small_disk.glob("*copy*"))
        ballast.unlink()

    with Daemon(small_disk, *FLAGS) as daemon:
        fill_and_free(
            daemon,
            lambda: ballast.write_bytes(bytes(6_000_000)),
            fail_a_backup_and_free,
            "database or disk is full",
        )


@pytest.mark.parametrize("is_killed", [False, True])
@pytest.mark.parametrize("trouble", ["full", "read-only"])
def test_a_sound_store_on_a_troubled_disk_can_be_copied_and_checked(small_disk, trouble, is_killed):
    with Daemon(small_disk, *FLAGS) as daemon:
        stored = {daemon.post([page("first")])[0]["url"]}
        if is_killed:
            daemon.process.kill()
            daemon.process.wait()
            (small_disk / "formgrove.db-shm").unlink()
    if trouble == "full":
        with suppress(OSError):
            (small_disk / "ballast").write_bytes(bytes(9_000_000))
    else:
        wait_for(lambda: not subprocess.run(["mount", "-o", "remount,ro", small_disk]).returncode)
    for command in ["check"], ["status"], *([c, small_disk.parent / c] for c in COPYING):
        done = formgrove(*command, "--data", small_disk)
        assert (done.returncode, done.stderr) == (0, "")
    assert [sound_urls(small_disk.parent / command) for command in COPYING] == [stored, stored]


@pytest.mark.parametrize("small_disk", [64], indirect=True)
def test_another_program_s_reader_brings_a_warning_then_a_refusal_until_it_leaves(small_disk):
    stored = set()

    def post():
        status, _, answer = daemon.request("POST", "/v1/pages", [page(len(stored), 500_000)])
        stored.update(result["url"] for result in answer.get("results", ()))
        return answer.get("error") if status == 503 else None

    with Daemon(small_disk, *FLAGS) as daemon:
        with open_snapshot(small_disk):
            while log_size(small_disk) < 10e6:
                assert not post()
            [warning] = wait_for(lambda: daemon.get("/v1/status")["problems"])
            assert "a reader holds" in warning and daemon.request("GET", "/readyz")[0] == 200
            assert "a reader holds" in wait_for(post)
            assert daemon.request("GET", "/readyz")[0] == 503
            assert shutil.disk_usage(small_disk).free > log_size(small_disk)
        wait_for(lambda: not daemon.get("/v1/status")["problems"])
        assert not post()
        assert "formgrove_store_wal_bytes" in daemon.get("/metrics")
    assert sound_urls(small_disk) == stored


def test_sigterm_under_load_finishes_what_it_began_and_exits_0(daemon):
    acknowledged = set()

    def produce(producer):
        for batch in count():
            try:
                results = daemon.post([page(f"{producer}/{batch}/{n}") for n in range(200)])
            except (URLError, ConnectionError):
                return
            acknowledged.update(result["url"] for result in results)

    with ThreadPoolExecutor(3) as threads:
        producers = [threads.submit(produce, number) for number in range(3)]
        wait_for(lambda: acknowledged)
        daemon.call("POST", "/v1/rebuild")
        children = psutil.Process(daemon.process.pid).children()
        before = len(acknowledged)
        assert daemon.stop() == 0
        for producer in producers:
            producer.result()
    assert len(acknowledged) > before
    assert sound_urls(daemon.data) == acknowledged
    assert not any(child.is_running() for child in children)
    assert "Traceback" not in daemon.log
