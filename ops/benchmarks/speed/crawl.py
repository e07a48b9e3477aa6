"""Real pages, repeated under new hosts."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from ops.benchmarks.datasets import read_dataset


class RepeatedCrawl:
    """Each round has every page once. Links to a page's own host move with it."""

    def __init__(self, data: Path) -> None:
        self.pages = read_dataset(data, "forms/formtypes")
        self._lines = [
            (_bare_host(p["url"]), json.dumps({"url": p["url"], "html": p["html"]}).encode())
            for p in self.pages
        ]
        self._rounds = 0

    def round(self, number: int, edition: int = 0) -> list[bytes]:
        """Return JSON lines. A later edition is a re-crawl, in which every page has changed."""
        lines = []
        for host, line in self._lines:
            renamed = host.replace(b".", b"-") + b"-%d.example" % number
            for before in b"//", b".":
                line = line.replace(before + host, before + renamed)
            lines.append(b'%s<!-- %d -->"}' % (line[:-2], edition))
        random.Random(number).shuffle(lines)
        return lines

    def same_sites(self, copy: int) -> list[bytes]:
        """Return the first round again, as further pages of its sites."""
        mark = b'/copy-%d", "html"' % copy
        return [line.replace(b'", "html"', mark, 1) for line in self.round(1)]

    def next_rounds(self, count: int) -> Iterator[bytes]:
        """Yield rounds that have not been given before."""
        for _ in range(count):
            self._rounds += 1
            yield from self.round(self._rounds)


def _bare_host(url: str) -> bytes:
    return (urlsplit(url).hostname or "").removeprefix("www.").encode()
