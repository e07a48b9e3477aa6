"""Find a site's sections with the library alone: `python -m ops.examples.sections [FILE]`.

FILE is a crawl of one site, in any format that Formgrove reads. Without it, the demo's generated
university is used.
"""

import sys
from pathlib import Path

from formgrove import CrawlRecord, HSClus, extract, read_files
from formgrove.daemon.demo import SAMPLE_SITE, sample_crawl


def main(path: str | None = None) -> None:
    if path:
        records = (record for record in read_files([Path(path)]) if isinstance(record, CrawlRecord))
        pages = [extract(r.url, r.html) for r in records if r.status == 200 and r.html]
    else:
        pages = [extract(r["url"], r["html"]) for r in sample_crawl() if SAMPLE_SITE in r["url"]]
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
