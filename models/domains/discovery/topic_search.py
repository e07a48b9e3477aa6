"""Finding a crawl's topics from samples, so that the cost grows in step with the crawl."""

import math
from collections.abc import Sequence

import numpy as np

from formgrove.models.arrays import UNASSIGNED, Floats, Integers
from formgrove.models.domains import tuning
from formgrove.models.domains.discovery.communities import (
    find_communities,
    find_copies,
    neighbour_graph,
)
from formgrove.models.domains.discovery.hub_evidence import with_co_citation
from formgrove.models.domains.discovery.merging import merge_alike, merge_languages
from formgrove.models.domains.discovery.refinement import refine
from formgrove.models.domains.thresholds import own_scores, typical_scores
from formgrove.models.domains.vectors.centroids import part_of_each, renumber
from formgrove.models.domains.vectors.corpus import Corpus
from formgrove.models.domains.vectors.leave_one_out import leave_one_out_similarities


class TopicSearch:
    """Find groups in a sample's graph of nearest neighbours, and extend them to all sources.

    Merging stops at `fewest` groups, but the search may find fewer than that, or none.
    """

    def __init__(
        self, corpus: Corpus, hubs: Sequence[Integers], fewest: int, random: np.random.Generator
    ) -> None:
        self._text = text = corpus.vectors
        self._evidence = with_co_citation(text, hubs)
        self._corpus = corpus
        self._by_words = not corpus.meanings
        self._fewest = fewest
        self._random = random
        self._smallest = min(tuning.SMALLEST_DOMAIN, 1 + text.shape[0] // tuning.TINY_CRAWL)
        self._labels: Integers = np.full(text.shape[0], UNASSIGNED)
        self._scores: Floats = np.zeros(text.shape[0])

    def run(self) -> Integers:
        """Return each source's group, or -1.

        A sample can miss a small topic, so a second is drawn of the sources that fit badly.
        """
        sample = self._sample()
        # Copies of a template would be each other's only neighbours, and look like a topic.
        is_copy, is_copied = find_copies(self._text[sample])
        self._add_groups(sample[~is_copy])
        # They are one after all, if they fit nothing else.
        self._rescore_copies(sample[is_copy | is_copied])
        self._add_groups(self._sample())
        return refine(self._evidence, self._labels)

    @property
    def _n_groups(self) -> int:
        return int(self._labels.max()) + 1

    def _sample(self) -> Integers:
        typical = np.append(typical_scores(self._scores, self._labels), np.inf)
        pool = np.flatnonzero(self._scores < tuning.RESAMPLE_SCORE_SHARE * typical[self._labels])
        return np.sort(self._random.permutation(pool)[: tuning.TOPIC_SAMPLE_SIZE])

    def _rescore_copies(self, copies: Integers) -> None:
        """Score copies by their groups' other members, since they would vouch for each other."""
        others = self._labels.copy()
        others[copies] = UNASSIGNED
        if len(copies) and others.max() != UNASSIGNED:
            similarities = leave_one_out_similarities(self._text, renumber(others))
            self._scores[copies] = similarities[copies].max(axis=1)

    def _add_groups(self, sample: Integers) -> None:
        if len(sample) < self._smallest:
            return
        found = self._worthwhile(sample, self._groups_in(sample))
        if found.max() == UNASSIGNED:
            return
        labels = self._labels.copy()
        labels[sample[found >= 0]] = found[found >= 0] + self._n_groups
        labels = merge_alike(self._text, refine(self._evidence, labels), fewest=self._fewest)
        if self._by_words and len(labels) > tuning.TOPIC_SAMPLE_SIZE:
            labels = borne_out_by_pages(self._corpus, labels)
        self._labels = refine(self._evidence, renumber(labels, self._smallest))
        self._scores = own_scores(self._text, self._labels)

    def _groups_in(self, sample: Integers) -> Integers:
        """Find many small communities, which are seldom mixed, and join those of one topic."""
        evidence = self._evidence[sample]
        n_neighbours = min(
            math.ceil(tuning.NEIGHBOURS_PER_ROOT * math.sqrt(len(sample))), tuning.MOST_NEIGHBOURS
        )
        graph = neighbour_graph(evidence, n_neighbours)
        communities = renumber(find_communities(graph, self._random), min(2, self._smallest))
        wanted = max(1, self._fewest - self._n_groups)
        labels = refine(evidence, communities)
        labels = merge_alike(self._text[sample], labels, graph, wanted, by_words=self._by_words)
        if not self._by_words:  # Each language's part may be too small to count by itself.
            labels = merge_languages(self._corpus.take(sample), labels, wanted)
        return renumber(labels, self._smallest)

    def _worthwhile(self, sample: Integers, found: Integers) -> Integers:
        """Keep the groups that suit their members far better than their present ones do."""
        offered = typical_scores(own_scores(self._text[sample], found), found)
        better = offered >= tuning.NEW_GROUP_GAIN * typical_scores(self._scores[sample], found)
        return renumber(np.where(np.append(better, False)[found], found, UNASSIGNED))


def borne_out_by_pages(corpus: Corpus, labels: Integers) -> Integers:
    """Break up the groups whose members' pages are mostly nearer to other groups.

    In a large crawl, any word or option list on a search box is shared by enough sources to form a
    group, unless meaning outweighs it.
    """
    if labels.max() == UNASSIGNED:
        return labels
    part = part_of_each(labels, tuning.FOCUSED_SAMPLE_PER_GROUP)
    own = labels[part]
    loyal = leave_one_out_similarities(corpus.pages(part), own).argmax(axis=1) == own
    stands = 2 * np.bincount(own, loyal) >= np.bincount(own)
    return np.where(np.append(stands, False)[labels], labels, UNASSIGNED)
