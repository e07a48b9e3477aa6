"""Find domains with the library alone: `python -m ops.examples.domains [FILE]`.

FILE is a crawl in any format that Formgrove reads. Without it, the demo's generated crawl is used.
"""

import sys
from pathlib import Path

from formgrove import CAFC, read_files, sources_of
from formgrove.daemon.demo import sample_crawl


def main(path: str | None = None) -> None:
    sources = sources_of(read_files([Path(path)]) if path else sample_crawl())
    arrivals = sources[9::10]
    del sources[9::10]

    cafc = CAFC().fit(sources)
    for number, domain in enumerate(cafc.domains_):
        print(f"{(cafc.labels_ == number).sum():4} sources: {domain.label}")
    for source, number in zip(arrivals, cafc.predict(arrivals), strict=True):
        print(source.url, "->", "no fit" if number < 0 else cafc.domains_[number].label)


if __name__ == "__main__":
    main(*sys.argv[1:2])
