import gzip
import shutil

from tests.daemon_process import Daemon, formgrove, json_lines, wait_for

FLAGS = ("--no-auto-rebuild", "--workers", 1)


def pages(numbers):
    return json_lines({"url": f"https://a.example/{n}", "html": f"<p>page {n}"} for n in numbers)


def stored(daemon):
    return daemon.get("/v1/status")["pages"]


def records_read(daemon):
    lines = daemon.get("/metrics").splitlines()
    return sum(
        float(line.split()[-1])
        for line in lines
        if line.startswith('formgrove_records_total{inlet="file"')
    )


def test_it_follows_two_folders_heals_and_resumes_after_a_kill(tmp_path):
    crawl, late = tmp_path / "crawl", tmp_path / "late"
    (crawl / "store").mkdir(parents=True)
    lines = crawl / "pages.jsonl"
    lines.write_bytes(pages(range(5)) + pages([5])[:20])
    config = tmp_path / "settings.toml"
    config.write_text(f'watch = ["{crawl}", "{late}"]')
    daemon = Daemon(crawl / "store", "--config", config, *FLAGS)
    daemon._log = tmp_path / "daemon.log"
    with daemon:
        wait_for(lambda: stored(daemon) == 5)
        status, _, health = daemon.request("GET", "/readyz")
        assert (status, health["problems"]) == (
            503,
            [f"can't read {late}: No such file or directory"],
        )
        late.mkdir()
        (late / "more.gz").write_bytes(gzip.compress(pages(range(10, 13))))
        wait_for(lambda: stored(daemon) == 8)
        daemon.get("/readyz")
        shutil.rmtree(late)
        wait_for(lambda: daemon.request("GET", "/readyz")[0] == 503)
        assert records_read(daemon) == 8
        daemon.process.kill()
        daemon.process.wait()

        with lines.open("ab") as file:
            file.write(pages([5])[20:] + b"oops\n" + pages([6]))
        daemon.start()
        wait_for(lambda: stored(daemon) == 10)
        wait_for(lambda: "pages.jsonl, line 7: not valid JSON" in daemon.log)
        assert records_read(daemon) == 3
        assert daemon.stop() == 0


def test_the_store_cannot_be_the_watched_folder(tmp_path):
    done = formgrove("serve", "--data", tmp_path, "--watch", tmp_path, "--port", 0)
    assert done.returncode and "give the store its own folder" in done.stderr
