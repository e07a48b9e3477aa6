"""The steps that only a large site takes, on the smallest generated sites that reach them."""

import numpy as np
import pytest
from scipy import sparse

from formgrove.models import HSClus, hierarchical_f
from formgrove.models.sections import site
from formgrove.models.sections.splits import cluster
from ops.benchmarks.sections.large_site import LargeSite
from tests.models.sections.sites import page, partition, shop


@pytest.mark.parametrize("breadcrumbs", [True, False])
def test_planted_sections_are_found(breadcrumbs):
    planted = LargeSite(600, breadcrumbs=breadcrumbs)
    found = HSClus().fit(planted.pages())
    assert hierarchical_f(planted.true_paths(), map(found.path_to, found.labels_)) > 0.9


def test_a_site_reads_the_same_in_many_batches(monkeypatch):
    whole = site.read_site(shop(), {})
    monkeypatch.setattr(site, "_TOKENS_AT_ONCE", 7)
    batched = site.read_site(shop(), {})
    for name in ("links", "anchors", "targets", "groups", "terms"):
        assert np.array_equal(getattr(whole, name).toarray(), getattr(batched, name).toarray())
    assert np.array_equal(whole.target_tokens, batched.target_tokens)


@pytest.mark.parametrize(("pages", "weight"), [(3_000, 1), (6_000, 0.5**0.5)])
def test_an_everyday_word_weighs_less_on_a_large_site(pages, weight):
    crawl = (page(f"p{n}", words="widget kettle" if n < 9 else "widget") for n in range(pages))
    everyday, rare = site.read_site(crawl, {}).terms.data[:2]
    assert everyday / rare == pytest.approx(weight)


def test_the_pieces_that_a_sample_made_of_a_section_are_joined(monkeypatch):
    monkeypatch.setattr("formgrove.models.sections.tuning.SPLIT_SAMPLE_SIZE", 200)
    random = np.random.default_rng(0)
    sections = np.arange(3_000) % 3
    features = sections[:, None] * 200 + random.integers(200, size=(3_000, 10))
    places = (np.repeat(np.arange(3_000), 10), features.ravel())
    vectors = sparse.csr_array((np.ones(30_000, np.float32), places))
    found = cluster(vectors, np.arange(3_000), random, by_scan=False)
    assert partition(found) == partition(sections)


@pytest.mark.parametrize(
    "links_of",
    [
        pytest.param(lambda n: [0] if n else range(500), id="one page links to all"),
        pytest.param(lambda n: range(10), id="identical"),
        pytest.param(lambda n: [], id="no links"),
    ],
)
def test_a_shapeless_site_has_no_sections(links_of):
    crawl = (page(f"p{n}", [f"p{to}" for to in links_of(n)], words="widget") for n in range(500))
    assert HSClus().fit(crawl).sections_ == []
