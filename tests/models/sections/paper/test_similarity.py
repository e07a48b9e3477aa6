import numpy as np
import pytest
from scipy import sparse

from formgrove.models.graphs.louvain import louvain
from formgrove.models.sections.matrices import pairwise
from formgrove.models.sections.modularity import modularity
from formgrove.models.sections.paper.steps import Similarity
from formgrove.models.sections.site import read_site
from tests.models.sections.sites import page, partition


def similarity_of_first_two(pages, parallel_weight=1.0, text_weight=1.0):
    site = read_site(pages, {})
    similarity = Similarity(site, parallel_weight=parallel_weight, text_weight=text_weight)
    return pairwise(similarity.vectors(np.arange(len(site))))[0, 1]


def test_bibliographic_coupling_is_a_cosine_with_idf():
    pages = [page("a", ["gone"]), page("b", ["gone"]), page("c"), page("d")]
    # The shared link weighs log 2, and each page's own URL log 4.
    assert similarity_of_first_two(pages) == pytest.approx(1 / 5)


def test_co_citation_counts_shared_citing_pages():
    pages = [page("a"), page("b"), page("c", ["a", "b"]), page("d"), page("e"), page("f")]
    shared, own = np.log(6 / 3) ** 2, np.log(6) ** 2
    assert similarity_of_first_two(pages) == pytest.approx(shared / (shared + own))


def test_parallel_links_and_text_add_by_their_weights():
    pages = [page(path, words="ink") for path in "abcd"] + [page("list", listed="abcd")]
    links_only = similarity_of_first_two(pages, 0, 0)
    assert similarity_of_first_two(pages, 2, 0) == pytest.approx(links_only + 2)
    assert similarity_of_first_two(pages, 0, 3) == pytest.approx(links_only + 3)


def test_what_every_page_has_counts_for_nothing():
    assert similarity_of_first_two([page(path, ["menu"], words="acme") for path in "abc"]) == 0


def test_two_equal_cliques_have_a_modularity_of_a_half():
    vectors = sparse.csr_array(np.repeat(np.eye(2), 3, axis=0))
    parts = louvain(pairwise(vectors) - np.eye(6), np.random.default_rng(0))
    assert partition(parts) == [[0, 1, 2], [3, 4, 5]]
    assert modularity(vectors, parts) == pytest.approx(0.5)
