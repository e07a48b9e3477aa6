"""The steps for large crawls, on small ones, with their limits lowered to match."""

from itertools import islice

import numpy as np
import pytest
from scipy import sparse

from formgrove.models.domains import tuning
from formgrove.models.domains.discovery import refinement
from formgrove.models.domains.discovery.merging import focus_terms, merge_manners
from formgrove.models.domains.discovery.topic_search import borne_out_by_pages
from formgrove.models.domains.vectors import term_counts
from formgrove.models.domains.vectors.corpus import read_corpus
from formgrove.models.domains.vectors.weighting import Weighting
from formgrove.models.source import Source
from ops.benchmarks.speed.generated_sources import GeneratedCrawl
from tests.models.domains.examples import THREE_GROUPS, groups, three_topics


@pytest.fixture(scope="module")
def crawl():
    return list(islice(GeneratedCrawl(), 500))


@pytest.mark.parametrize("options", [{}, {"paper": True}, {"text": "form"}, {"text": "page"}])
def test_reading_in_blocks_gives_the_vectors_of_live_assignment(monkeypatch, crawl, options):
    monkeypatch.setattr(term_counts, "_WORDS_AT_ONCE", 1000)
    sources = [source for source, _ in crawl[:30]]
    sources += [Source("empty"), Source("https://de.example/", "de", form={"häuser": 1, "haus": 2})]
    corpus = read_corpus(sources, Weighting(**options))
    for source, row in zip(sources, corpus.vectors.toarray(), strict=True):
        columns, weights = corpus.vocabulary.vector(source)
        assert row[columns] == pytest.approx(weights, abs=1e-5)
        assert np.count_nonzero(row) == np.count_nonzero(weights)


def test_centroids_from_a_part_of_each_group_place_every_source(monkeypatch):
    monkeypatch.setattr(tuning, "MOST_REFINED_IN_FULL", 10)
    monkeypatch.setattr(tuning, "REFINEMENT_SAMPLE_PER_GROUP", 6)
    vectors = read_corpus(three_topics(), Weighting()).vectors
    labels = np.repeat([0, 1, 2], 10)
    labels[[1, 12, 25]] = 2, 0, -1
    assert groups(refinement.refine(vectors, labels)) == THREE_GROUPS


def test_a_group_that_only_its_members_rare_words_hold_together_dies_out(monkeypatch):
    monkeypatch.setattr(tuning, "MOST_REFINED_IN_FULL", 10)
    vectors = read_corpus(three_topics(), Weighting()).vectors
    labels = np.repeat([0, 1, 2], 10)
    labels[[0, 10, 20]] = 3, 4, 5
    assert groups(refinement.refine(vectors, labels)) == THREE_GROUPS


def test_the_scraps_of_a_large_topic_leave_its_term_in_focus():
    labels = np.array([0] * 400 + [1, 2, 3, 4, 5])
    vectors = sparse.csr_array(np.ones((len(labels), 1), np.float32))
    assert focus_terms(vectors, labels, tuning.FOCUS_SIZE_POWER) == pytest.approx([20 / 25])


def test_bare_forms_and_whole_pages_of_one_topic_are_joined(crawl):
    corpus = read_corpus([source for source, _ in crawl], Weighting())
    labels = np.array([2 * domain + ("margin" in source.page) for source, domain in crawl])
    labels[labels >= 6] = -1
    assert groups(merge_manners(corpus, labels)) == groups(labels // 2)


def test_a_group_that_shares_only_a_search_box_is_broken_up():
    sources = three_topics()
    boxes = [Source(each.url, page=each.page, form={"keyword": 1}) for each in sources[::3]]
    corpus = read_corpus(sources + boxes, Weighting())
    assert groups(borne_out_by_pages(corpus, np.repeat([0, 1, 2, 3], 10))) == THREE_GROUPS
