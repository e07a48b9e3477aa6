import numpy as np

from formgrove.models.domains.discovery.hub_evidence import topical_hubs, with_co_citation
from formgrove.models.domains.paper.steps import add_distant_point, generate_hubs, two_most_distant
from formgrove.models.domains.vectors.corpus import read_corpus
from formgrove.models.domains.vectors.weighting import Weighting
from tests.models.domains.examples import three_topics


def test_small_and_repeated_hubs_are_dropped():
    hubs = generate_hubs([[2, 1, 0], {0, 1, 2}, [3, 3, 4], []], n_sources=5, smallest=3)
    assert [hub.tolist() for hub in hubs] == [[0, 1, 2]]


def test_seeds_are_the_farthest_pair_then_the_greatest_total_distance():
    points = np.array([(0, 0), (5, 1), (10, 0), (5, 4)])
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    assert two_most_distant(distances) == [0, 2]
    assert add_distant_point([0, 2], distances) == [0, 2, 3]


def test_only_a_hub_that_the_text_bears_out_brings_its_sources_closer():
    text = read_corpus(three_topics(), Weighting()).vectors
    pure, mixed = np.arange(8), np.arange(0, 30, 4)
    kept = topical_hubs(text, [pure, mixed], np.random.default_rng(0))
    assert [hub.tolist() for hub in kept] == [pure.tolist()]
    evidence = with_co_citation(text, kept)
    gains = (evidence @ evidence.T - text @ text.T).toarray()
    assert np.flatnonzero(gains[0] > 0.01).tolist() == pure.tolist()
