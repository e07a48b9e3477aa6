"""Find domains with the library alone: `python -m ops.examples.domains [FILE]`.

FILE is JSON lines with `url` and `html`. Without it, the demo's generated crawl is used.
"""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from formgrove.daemon.demo import sample_crawl
from formgrove.models.domains import CAFC, Source
from formgrove.models.pages.extraction import extract


def read_sources(records: Iterable[dict[str, Any]]) -> list[Source]:
    """A form that is repeated on many pages of a site is one source."""
    sources: dict[tuple[str, str], Source] = {}
    for record in records:
        page = extract(record["url"], record["html"], searchable=record.get("searchable"))
        for form in page.forms:
            source = Source.of(form, [page])
            sources.setdefault((source.host, form.key), source)
    return list(sources.values())


def main(path: str | None = None) -> None:
    lines = Path(path).read_text("utf-8-sig").split("\n") if path else []
    sources = read_sources(map(json.loads, filter(str.strip, lines)) if path else sample_crawl())
    arrivals = sources[9::10]
    del sources[9::10]

    cafc = CAFC().fit(sources)
    for number, domain in enumerate(cafc.domains_):
        print(f"{(cafc.labels_ == number).sum():4} sources: {domain.label}")
    for source, number in zip(arrivals, cafc.predict(arrivals), strict=True):
        print(source.url, "->", "no fit" if number < 0 else cafc.domains_[number].label)


if __name__ == "__main__":
    main(*sys.argv[1:2])
