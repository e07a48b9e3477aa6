"""The rate that ingestion is compared with."""

import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from lxml import etree


def lxml_rate(pages: Sequence[bytes]) -> float:
    """One core builds each page's tree and drops it, in a process free of the benchmark's heap."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_parse, pages).result()


def _parse(pages: Sequence[bytes]) -> float:
    parser = etree.HTMLParser(encoding="utf-8")
    started = time.perf_counter()
    for html in pages:
        etree.fromstring(html, parser)
    return len(pages) / (time.perf_counter() - started)
