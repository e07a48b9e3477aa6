"""Find a site's sections with the library alone: `python -m ops.examples.sections [FILE]`.

FILE is JSON lines with the `url` and `html` of one site's pages. Without it, the demo's generated
university is used.
"""

import json
import sys
from pathlib import Path

from formgrove.daemon.demo import SAMPLE_SITE, sample_crawl
from formgrove.models import HSClus, extract


def main(path: str | None = None) -> None:
    if path:
        lines = Path(path).read_text("utf-8-sig").split("\n")
        records = [json.loads(line) for line in lines if line.strip()]
    else:
        records = [record for record in sample_crawl() if SAMPLE_SITE in str(record["url"])]
    pages = [extract(record["url"], record["html"]) for record in records]
    arrivals = pages[19::20]
    del pages[19::20]

    hsclus = HSClus().fit(pages)
    for number, section in enumerate(hsclus.sections_):
        indent = "  " * (len(hsclus.path_to(number)) - 1)
        print(f"{section.size:4} pages: {indent}{section.label}")
    for page, number in zip(arrivals, hsclus.predict(arrivals), strict=True):
        labels = [hsclus.sections_[section].label for section in hsclus.path_to(number)]
        print(page.url, "->", " > ".join(labels) or "no section")


if __name__ == "__main__":
    main(*sys.argv[1:2])
