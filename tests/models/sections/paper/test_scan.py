import numpy as np
import pytest

from formgrove.models.sections.paper.scan import scan, structural_similarity
from formgrove.models.sections.paper.steps import search_parameters
from tests.models.sections.sites import partition

CLIQUES = [[0, 1, 2, 3], [4, 5, 6, 7]]


@pytest.fixture
def edges():
    """Two cliques, a hub (8) between them and an outlier (9)."""
    edges = np.zeros((10, 10), bool)
    edges[:4, :4] = edges[4:8, 4:8] = edges[8, [0, 4]] = edges[9, 7] = True
    np.fill_diagonal(edges, False)
    return edges | edges.T


def test_structural_similarity_is_the_cosine_of_neighbourhoods(edges):
    sigma = structural_similarity(edges)
    assert [sigma[1, 2], sigma[0, 8], sigma[1, 8]] == pytest.approx([1, 2 / 15**0.5, 0])


def test_scan_leaves_out_the_hub_and_the_outlier(edges):
    assert partition(scan(structural_similarity(edges), epsilon=0.7, mu=3)) == CLIQUES


def test_a_low_epsilon_joins_all_and_a_high_mu_finds_no_core(edges):
    sigma = structural_similarity(edges)
    assert partition(scan(sigma, epsilon=0.5, mu=3)) == [list(range(10))]
    assert partition(scan(sigma, epsilon=0.7, mu=5)) == []


def test_the_search_finds_parameters_that_part_the_cliques(edges):
    assert partition(search_parameters(edges.astype(np.float32))[:8]) == CLIQUES
