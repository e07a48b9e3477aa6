"""A closed web of real pages, served on loopback as an HTTP proxy.

Each site is one real search page of wide. Its home is that page less its forms, and links to four
further pages, one of which is the real one. Those links are generated: their names come from one
list, and the real page is behind "archive" or "browse" half of the time. So are six links from each
home to other homes, half of them in its own broad class, whose text is only the host. The hubs and
their links are real. A crawler is to follow only the links of the class `closed`.
"""

import random
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from ops.benchmarks.datasets import read_dataset

_NAMES = "archive", "browse", "about", "more", "info", "latest", "help", "contact"
_SEARCHES = re.compile(r"(?is)<form.*?</form>|<input[^>]*>|<script.*?</script>")
_REFRESH = re.compile(r"(?i)<meta[^>]*refresh[^>]*>")
_HREF = re.compile(r"""<a\s[^>]*?href=["']https?://(?:www\.)?([^/"']+)[^>]*>""")
_FETCH_SECONDS = 0.25


class ClosedWeb:
    def __init__(self, folder: Path, n_sites: int, seed: int) -> None:
        chance = random.Random(seed)
        records = chance.sample(
            [r for r in read_dataset(folder, "forms/wide") if r["label"]], n_sites
        )
        sites = {_host(record["url"]): record for record in records}
        self.pages: dict[str, str] = {}
        self.labels: dict[str, str] = {}
        """Of the pages that have a form."""
        self.fetched: list[tuple[str, float]] = []
        for host, record in sites.items():
            broad = record["label"].partition("/")[0]
            alike = [other for other, r in sites.items() if r["label"].startswith(broad)]
            others = chance.choices(alike, k=3) + chance.choices([*sites], k=3)
            real = chance.choice(_NAMES[:2] if chance.random() < 1 / 3 else _NAMES)
            names = [real, *chance.sample([name for name in _NAMES if name != real], 3)]
            links = [(f"http://{host}/{name}", name.title()) for name in names]
            links += [(f"http://{other}/", other) for other in others]
            chance.shuffle(links)
            menu = "".join(f'<li><a class="closed" href="{to}">{text}</a>' for to, text in links)
            home = re.sub("(?i)</body>|</html>", "", _SEARCHES.sub("", record["html"]))
            self.pages[f"http://{host}/"] = f"{home}<ul>{menu}</ul>"
            for name in names:
                self.pages[f"http://{host}/{name}"] = f"<title>{name.title()}</title><p>{host}"
            self.pages[f"http://{host}/{real}"] = record["html"]
            self.labels[f"http://{host}/{real}"] = record["label"]

        def into_the_web(link: re.Match[str]) -> str:
            return f'<a class="closed" href="http://{link[1]}/">' if link[1] in sites else link[0]

        hubs = chance.sample(read_dataset(folder, "forms/hubs"), 10)
        self.starts = [f"http://hub-{at}.example/" for at in range(len(hubs))]
        for url, hub in zip(self.starts, hubs, strict=True):
            self.pages[url] = _HREF.sub(into_the_web, _SEARCHES.sub("", hub["html"]))
        self.starts += [f"http://{host}/" for host in chance.sample([*sites], 10)]

    @contextmanager
    def serving(self) -> Iterator[str]:
        """Yield the proxy's address. Each answer takes a quarter of a second."""
        web = self
        self.fetched = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                time.sleep(_FETCH_SECONDS)
                web.fetched.append((self.path, time.monotonic()))
                self.send_response(200 if self.path in web.pages else 404)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.end_headers()
                page = _REFRESH.sub("", web.pages.get(self.path, ""))
                self.wfile.write(page.encode(errors="replace"))

            def log_message(self, *_: object) -> None:
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            yield f"http://127.0.0.1:{server.server_port}"
            server.shutdown()


def _host(url: str) -> str:
    return url.split("/")[2].partition(":")[0].removeprefix("www.").lower()
