"""What other tools do with the same pages, in pages a second."""

import re
import time
import warnings
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import formasaurus
import lxml.html
from lxml import etree
from river.cluster import TextClust

# The benchmark's own large heap must not slow a peer.
_FRESH = get_context("spawn")
_WORD = re.compile(r"[^\W\d_]{2,}")


def formasaurus_and_textclust_rate(pages: Sequence[bytes], cores: int) -> float:
    """Each core takes its share of the pages, with a clusterer of its own, and stores nothing."""
    with ProcessPoolExecutor(cores, _FRESH) as pool:
        return sum(pool.map(_classify_and_cluster, [pages[at::cores] for at in range(cores)]))


def _classify_and_cluster(pages: Sequence[bytes]) -> float:
    """Fields are not classified, and only pages with a search form are clustered."""
    warnings.simplefilter("ignore")
    formasaurus.extract_forms("<form><input></form>", fields=False)  # Loads the model.
    parser = lxml.html.HTMLParser(encoding="utf-8")
    clusterer = TextClust(real_time_fading=False)
    started = time.perf_counter()
    for html in pages:
        tree = lxml.html.document_fromstring(html, parser)
        forms = formasaurus.extract_forms(tree, fields=False)
        if any(found["form"] == "search" for _, found in forms):
            etree.strip_elements(tree, "script", "style", with_tail=False)
            if words := Counter(_WORD.findall(" ".join(tree.itertext()).lower())):
                clusterer.learn_one(words)
                clusterer.predict_one(words)
    return len(pages) / (time.perf_counter() - started)
