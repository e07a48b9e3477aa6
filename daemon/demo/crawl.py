"""The sample's pages, in the order in which a crawler might meet them."""

import random

from formgrove.daemon.demo.small_sites import small_site_records
from formgrove.daemon.demo.university import university_records


def sample_crawl() -> list[dict[str, object]]:
    """Return the sample as native records. Every call gives the same ones."""
    records = [*small_site_records(), *university_records()]
    random.Random(0).shuffle(records)
    return records
