import gzip
import subprocess

import pytest

from formgrove.streams import read_files
from tests.streams.local_site import needs_wget, serving
from tests.streams.samples import line, response
from tests.streams.writers import SECONDS, save

PAGES = ["/about", "/docs/", "/find?q=a%20b&in=x%2Fy", "/caf%C3%A9.php", "/?page=2", "/100%25"]
ASSETS = {
    "/a.css": b"p {}",
    "/logo": b'<?xml version="1.0"?><svg><title>a</title></svg>',
    "/embed.json": line("https://elsewhere.example/"),
    "/data.gz": gzip.compress(b"1,2"),
    "/paper.html": b"%PDF-1.7",
}
MODIFIED = "Last-Modified: Wed, 01 Jan 2025 00:00:00 GMT"


@needs_wget
def test_reads_a_real_wget_mirror(tmp_path):
    links = "".join(f'<a href="{path}">.</a>' for path in [*PAGES, *ASSETS])
    site = {path: response(links.encode(), MODIFIED) for path in ["/", *PAGES]}
    site |= {path: response(body, content_type="a/b") for path, body in ASSETS.items()}
    with serving(site) as url:
        wget = "wget --no-config --no-proxy --no-http-keep-alive -q -e robots=off --mirror"
        subprocess.run([*wget.split(), f"{url}/"], cwd=tmp_path, check=True)
    [host] = tmp_path.iterdir()
    assert (host / "embed.json").exists()
    for root in (tmp_path, host):
        assert sorted((r.url, r.html.decode(), r.fetched_at) for r in read_files([root])) == [
            (url + path, links, SECONDS) for path in sorted(["/", *PAGES])
        ]


@pytest.mark.parametrize(
    ("path", "root", "url"),
    [
        ("crawl.old/books.example/v1.beta/a", "crawl.old", "https://books.example/v1.beta/a"),
        ("books.example/b.example/a", "books.example", "https://books.example/b.example/a"),
        ("books.example/www.books.example/a", "books.example", "https://www.books.example/a"),
        ("books.example/x/a.html", "books.example/x/a.html", "https://books.example/x/a.html"),
        ("http/books.example/index.html", "", "http://books.example/"),
        ("books.example/http%3A%2F%2Fbooks.example%2Fa%3Fb", "", "http://books.example/a?b"),
    ],
)
def test_the_url_comes_from_the_path(tmp_path, path, root, url):
    save(tmp_path / path, b"\xef\xbb\xbf<!-- a -->\n<!DOCTYPE HTML>")
    assert [record.url for record in read_files([tmp_path / root])] == [url]


def test_wgets_own_suffixes_are_undone(tmp_path):
    for name in ("docs/a", "docs/a.orig", "docs.1"):
        save(tmp_path / "a.example" / name, b"<p>")
    urls = [record.url for record in read_files([tmp_path])]
    assert urls == ["https://a.example/docs/a", "https://a.example/docs"]


def test_a_page_under_no_host_is_explained(tmp_path):
    save(tmp_path / "pages" / "a.html", b"<p>")
    [record] = read_files([tmp_path])
    assert "put it under a folder named after its host" in record.reason


def test_crawl_files_may_be_kept_in_a_folder_named_after_a_host(tmp_path):
    for name, data in {"a.css": b"p {}", "b.jsonl": b"{}", "part-0": line("a")}.items():
        save(tmp_path / "a.example" / name, data)
    rejected, page = read_files([tmp_path])
    assert (rejected.position, page.url) == (f"{tmp_path}/a.example/b.jsonl, line 1", "a")
