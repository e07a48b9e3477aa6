import numpy as np

from formgrove.models.domains.grouping import smoothed
from formgrove.models.domains.paper import add_distant_point, generate_hubs, two_most_distant


def test_small_and_repeated_hubs_are_dropped():
    hubs = generate_hubs([[2, 1, 0], {0, 1, 2}, [3, 3, 4], []], n_sources=5, smallest=3)
    assert [hub.tolist() for hub in hubs] == [[0, 1, 2]]


def test_seeds_are_the_farthest_pair_then_the_greatest_total_distance():
    points = np.array([(0, 0), (5, 1), (10, 0), (5, 4)])
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    assert two_most_distant(distances) == [0, 2]
    assert add_distant_point([0, 2], distances) == [0, 2, 3]


def test_a_hub_decides_between_neighbours_that_are_equally_alike():
    vectors = np.array([[1, 0, 0], [1, 1, 0], [1, 0, 1]], np.float32)
    for cited in 1, 2:
        moved = smoothed(vectors, 1, [np.array([0, cited])])[0]
        assert moved[cited] > moved[3 - cited]
