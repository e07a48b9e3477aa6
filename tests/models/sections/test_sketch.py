import numpy as np
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from formgrove.models.sections.sketch import sketched_parts


def parts_of(vectors):
    pages = vectors.shape[0]
    sample = np.arange(0, pages, 23)
    return sketched_parts(vectors, sparse.eye_array(pages), sample, np.random.default_rng(0))


def test_sections_are_found_although_the_sampled_pages_share_few_links():
    pages, links = 4_000, 20
    sections = np.arange(pages) // 1_000
    rows = np.repeat(np.arange(pages), links)
    targets = sections[rows] * 1_000 + np.random.default_rng(1).integers(1_000, size=len(rows))
    vectors = sparse.csr_array((np.ones(len(rows), np.float32), (rows, targets)))
    assert adjusted_rand_score(sections, parts_of(vectors)) > 0.99


def test_pages_with_nothing_in_common_are_in_no_part():
    assert set(parts_of(sparse.csr_array((200, 5), dtype=np.float32))) == {-1}
