import gzip
import json

from formgrove.daemon.demo import sample_crawl
from tests.daemon_process import json_lines


def lines(*names):
    return json_lines({"url": f"https://fed.example/{n}", "html": f"<p>{n}"} for n in names)


def warc(url):
    response = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>Archived"
    head = (
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\n"
        "WARC-Date: 2024-01-01T00:00:00Z\r\nContent-Type: application/http; msgtype=response\r\n"
        f"Content-Length: {len(response)}\r\n\r\n"
    )
    return head.encode() + response + b"\r\n\r\n"


def test_cluster_makes_exactly_k_domains_which_a_daemon_then_serves(clustered):
    report = clustered.cluster_report
    assert report["records"] == report["stored"] == len(sample_crawl())
    assert len(report["domains"]) == 3
    assert report["domains"] == clustered.first_domains


def test_feed_takes_files_folders_and_standard_input(clustered, tmp_path):
    (tmp_path / "crawl" / "deeper").mkdir(parents=True)
    (tmp_path / "one.jsonl").write_bytes(lines("plain"))
    (tmp_path / "crawl" / "a.jsonl.gz").write_bytes(gzip.compress(lines("gzipped")))
    (tmp_path / "crawl" / "b.warc").write_bytes(warc("https://fed.example/warc"))
    (tmp_path / "crawl/deeper/c.warc.gz").write_bytes(gzip.compress(warc("https://fed.example/wz")))
    done = clustered.run(
        "feed", tmp_path / "one.jsonl", tmp_path / "crawl", "-", "--json", stdin=lines("piped")
    )
    counts = {"records": 5, "stored": 5, "unchanged": 0, "skipped": 0, "rejected": 0}
    assert (done.returncode, json.loads(done.stdout)) == (0, counts)
    for name in ("plain", "gzipped", "warc", "wz", "piped"):
        assert clustered.get("/v1/pages", url=f"https://fed.example/{name}")


def test_feed_places_bad_records_in_the_file_across_batches(clustered):
    unusable = json_lines([{"url": "ftp://fed.example/", "html": "<p>"}])
    done = clustered.run("feed", stdin=lines(*range(300)) + b"{oops}\n" + unusable + lines(0))
    assert done.returncode == 0
    assert done.stdout == "303 records: 300 stored, 1 unchanged, 0 skipped, 2 rejected\n"
    assert "standard input, line 301: rejected: not valid JSON" in done.stderr
    assert "standard input, line 302: rejected: " in done.stderr


def test_feed_fails_when_nothing_could_be_read(clustered):
    for stdin, cause in [(b"", "no records"), (b"<html><p>A page", "every record was rejected")]:
        done = clustered.run("feed", stdin=stdin)
        assert done.returncode == 1 and cause in done.stderr
