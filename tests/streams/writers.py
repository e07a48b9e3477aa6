"""Imitations of each crawler's output, after its source code. Each takes a list of (URL, HTML)."""

import gzip
import json
import os
import zipfile
import zlib
from base64 import b64encode
from hashlib import sha256
from io import BytesIO
from urllib.parse import urlsplit

import zstandard

from tests.streams.samples import request, response, warc

DATE, SECONDS = "2025-01-01T00:00:00Z", 1735689600
TYPE = "text/html; charset=utf-8"


def lines(items):
    return b"".join(json.dumps(item).encode() + b"\n" for item in items)


def native(url, html):
    return {"url": url, "html": html, "fetched_at": DATE}


def ache(url, html):
    content_type = "text/html; charset=windows-1252"
    return {
        "url": url,
        "redirected_url": None,
        "content": b64encode(html.encode("cp1252", "xmlcharrefreplace")).decode(),
        "content_type": content_type,
        "response_headers": {"Content-Type": [content_type], "Content-Encoding": ["gzip"]},
        "fetch_time": SECONDS * 1000,
        "relevance": {"relevant": True, "relevance": 1.0},
    }


def ache_old(url, html):
    headers = {"Content-Type": [TYPE]}
    return {"url": url, "response_body": html, "response_headers": headers, "fetch_time": SECONDS}


def ache_elastic(url, html):
    return {
        "url": url,
        "text": "its words",
        "retrieved": "2025-01-01T00:00:00.000+0000",
        "html": html,
        "responseHeaders": {"Content-Type": [TYPE]},
    }


def ache_cdr(url, html):
    return {"_id": "AB", "url": url, "raw_content": html, "timestamp_crawl": DATE, "version": 3.1}


def scrapy(url, html):
    return {"link": [url], "title": ["A title"], "body": [html], "scraped_at": DATE}


def crawl4ai(url, html):
    return {
        "url": url,
        "html": html,
        "cleaned_html": "<p>less",
        "success": True,
        "error_message": "",
        "metadata": {"title": "A title"},
        "status_code": 200,
        "redirected_url": url,
        "response_headers": {"content-type": TYPE},
    }


def firecrawl(url, html):
    about = {"sourceURL": url, "url": url, "statusCode": 200, "contentType": TYPE}
    return {"markdown": "less", "html": "<p>less", "rawHtml": html, "metadata": about}


def katana(url, html):
    return {
        "timestamp": "2025-01-01T01:00:00.000000000+01:00",
        "request": {"method": "GET", "endpoint": url, "source": "https://elsewhere.example/"},
        "response": {"status_code": 200, "headers": {"content-type": TYPE}, "body": html},
    }


def crawlee(url, html):
    return {"url": url, "crawl": {"loadedUrl": url, "loadedTime": DATE}, "html": html}


def har_entry(url, html):
    content = {"mimeType": TYPE, "encoding": "base64", "text": b64encode(html.encode()).decode()}
    return {
        "startedDateTime": DATE,
        "request": {"method": "GET", "url": url, "headers": []},
        "response": {"status": 200, "headers": [], "redirectURL": "", "content": content},
    }


def har(pages):
    log = {"version": "1.2", "pages": [{"title": '"entries": ['}]}
    log |= {"entries": [har_entry(*page) for page in pages], "comment": ""}
    return json.dumps({"log": log}, indent=2).encode()


def elasticsearch(pages):
    hits = [{"_id": url, "_source": ache_elastic(url, html)} for url, html in pages]
    return lines([{"took": 2, "hits": {"total": {"value": len(hits)}, "hits": hits}}])


def as_lines(shape):
    return lambda pages: lines(shape(*page) for page in pages)


def as_answer(shape, key):
    return lambda pages: lines([{"success": True, key: [shape(*page) for page in pages]}])


def scrapy_array(pages):
    return b"[\n" + b",\n".join(json.dumps(scrapy(*page)).encode() for page in pages) + b"\n]"


def powershell(pages):
    return json.dumps([native(*page) for page in pages], indent=4).encode("utf-16")


def ache_files(pages):
    """Still being written, so with no trailer."""
    deflater = zlib.compressobj()
    return b"".join(
        deflater.compress(lines([ache(*page)])) + deflater.flush(zlib.Z_SYNC_FLUSH)
        for page in pages
    )


def by_record(records):
    return b"".join(gzip.compress(record, mtime=0) for record in records)


def fetch(url, html, *headers):
    return warc(response(html.encode(), *headers, content_type=TYPE), url)


def ache_warc(pages):
    return by_record(warc(f"Content-Type: {TYPE}\r\n\r\n{h}".encode(), url) for url, h in pages)


def wget_warc(pages):
    return by_record(fetch(f"<{url}>", html) for url, html in pages)


def revisits(pages):
    records = (warc(response(b""), url, "revisit") for url, _ in pages)
    return [record.replace(b"2025-01-01", b"2025-06-01") for record in records]


def heritrix(pages):
    look_up = warc(b"a.example. 60 IN A 192.0.2.1", "dns:a.example", content_type="text/dns")
    return by_record([look_up, *(fetch(*page) for page in pages), *revisits(pages)])


def common_crawl(pages):
    renamed = ("X-Crawler-Content-Encoding: gzip", "X-Crawler-Transfer-Encoding: chunked")
    return by_record(fetch(*page, *renamed) for page in pages)


def zipped(members, method=zipfile.ZIP_STORED):
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return file.getvalue()


def browsertrix(pages):
    fetches = [fetch(*page, "x-orig-content-encoding: br") for page in pages]
    notes = [warc(b"<p>", f"urn:view:{url}", "resource", "text/html") for url, _ in pages]
    return zipped(
        {
            "archive/a.warc.gz": by_record(fetches[:1] + notes),
            "archive/b.warc.gz": by_record(fetches[1:] + revisits(pages)),
            "pages/pages.jsonl": lines({"url": url} for url, _ in pages),
            "datapackage.json": "{}",
        }
    )


def wacz_of_waczs(pages):
    parts = {f"crawl-{number}.wacz": browsertrix([page]) for number, page in enumerate(pages)}
    return zipped(parts | {"datapackage.json": '{"profile": "multi-wacz-package"}'})


def zstd_warc(pages, pack=zstandard.compress):
    """With a dictionary frame, as Wget-AT writes it, and a request before each response."""
    samples = [fetch(f"https://{n}.example/", f"<p>{n**n}") for n in range(40)]
    dictionary = zstandard.train_dictionary(1024, samples)
    packed, compress = pack(dictionary.as_bytes()), zstandard.ZstdCompressor(3, dictionary).compress
    records = (record for url, html in pages for record in (request("GET", url), fetch(url, html)))
    opening = b"\x5d\x2a\x4d\x18" + len(packed).to_bytes(4, "little") + packed
    return opening + b"".join(map(compress, records))


def ache_folder(pages, folder):
    for number, (url, html) in enumerate(pages):
        path = folder / urlsplit(url).netloc / sha256(url.encode()).hexdigest()
        data = json.dumps(ache(url, html)).encode()
        save(path, zlib.compress(data) if number % 2 else data)


def mirror(pages, folder):
    for url, html in pages:
        name = url.removeprefix("https://")
        save(folder / (name + "index.html" * name.endswith("/")), html.encode())


def save(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    os.utime(path, (SECONDS, SECONDS))


SHAPES = [native, ache, ache_old, ache_elastic, ache_cdr, scrapy, crawl4ai, firecrawl, katana]
SHAPES += [crawlee, har_entry]
LAYOUTS = [scrapy_array, powershell, ache_files, har, elasticsearch]
ARCHIVES = [ache_warc, wget_warc, heritrix, common_crawl, browsertrix, wacz_of_waczs, zstd_warc]
WRITERS = {
    **{shape.__name__: as_lines(shape) for shape in SHAPES},
    **{write.__name__: write for write in LAYOUTS + ARCHIVES},
    "crawl4ai_server": as_answer(crawl4ai, "results"),
    "firecrawl_api": as_answer(firecrawl, "data"),
    "crawlee_items": as_answer(crawlee, "items"),
    "gzip": lambda pages: gzip.compress(as_lines(native)(pages), mtime=0),
    "zstd": lambda pages: b"".join(zstandard.compress(lines([native(*page)])) for page in pages),
}
