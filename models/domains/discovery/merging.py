"""Joining groups that are about the same thing.

scipy's `linkage` has fixed rules for a joined group's distances. These depend on its tightness and
its links, which are computed again after each join.
"""

import numpy as np

from formgrove.models.arrays import TINY, UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.vectors.centroids import (
    dot_products,
    group_sums,
    members_of,
    membership,
    part_of_each,
    renumber,
    rescale_terms,
    squared_lengths,
)
from formgrove.models.domains.vectors.corpus import Corpus


def merge_alike(
    vectors: Sparse,
    labels: Integers,
    graph: Sparse | None = None,
    fewest: int = 1,
    *,
    by_words: bool = False,
) -> Integers:
    """Join groups for as long as two of them are one topic.

    Likeness alone joins long pages for their common prose, and links alone join a small topic to
    any large one. Neither measure depends on how many topics there are, as modularity does.
    """
    groups = _Groups(vectors, labels, graph)
    while groups.count > fewest:
        needed = tuning.MERGE_SUPPORT_BY_WORDS if by_words else _support_needed(groups)
        support = np.maximum(groups.link_shares() / needed, 1 / tuning.MERGE_LIKENESS)
        merits = groups.likeness() * support
        if merits.max() < 1:
            break
        groups.join_best(merits)
    return renumber(groups.labels)


def _support_needed(groups: "_Groups") -> Floats:
    _, within = groups.mean_similarities()
    tightness = (np.minimum.outer(within, within) / tuning.TIGHT_GROUP_SIMILARITY).clip(1, 2)
    return np.asarray(tuning.MERGE_SUPPORT * tightness**2)


def merge_languages(corpus: Corpus, labels: Integers, fewest: int = 1) -> Integers:
    """Join the parts of a topic that differ only in their words, as its languages do.

    Once a language has many sources on a topic, their nearest neighbours are all each other.
    """
    if labels.max() < fewest:
        return labels
    groups = _Groups(corpus.vectors[:, len(corpus.vocabulary.stems) :], labels)
    while (
        groups.count > fewest
        and (likeness := groups.likeness()).max() >= tuning.MERGE_LIKENESS_IN_MEANING
    ):
        groups.join_best(likeness)
    return renumber(groups.labels)


def merge_manners(corpus: Corpus, labels: Integers, fewest: int = 1) -> Integers:
    """Join the parts of a topic that differ only in manner, as bare forms and long pages do.

    Such parts can be less alike than neighbouring topics. They stand out once terms are focused,
    forms are left aside, and the looser part is not held to the tighter one's standard.
    """
    if labels.max() < fewest:
        return labels
    sample = part_of_each(labels, tuning.FOCUSED_SAMPLE_PER_GROUP)
    pages = corpus.pages(sample)
    focus_terms(pages, labels[sample])
    groups = _Groups(pages, labels[sample])
    while groups.count > fewest and (same := groups.cosines() >= tuning.MERGE_FOCUSED_COSINE).any():
        # The closest go first, before a loose group can blur one of them.
        groups.join_best(np.where(same, groups.mean_similarities()[0], -np.inf))
    targets = np.full(labels.max() + 2, UNASSIGNED)
    targets[labels[sample]] = groups.labels
    return renumber(targets[labels])


def merge_down_to(vectors: Sparse, labels: Integers, n_groups: int) -> Integers:
    """Join the groups whose members lose least by it, until `n_groups` remain."""
    groups = _Groups(vectors, labels)
    while groups.count > n_groups:
        groups.join_best(groups.gains())
    return renumber(groups.labels)


def focus_terms(vectors: Sparse, labels: Integers, size_power: float = 0) -> Floats:
    """Scale each term, in place, by the share of its weight that its main group holds.

    IDF can't tell "artist" from "state": as many sources have each, but only one names a topic.
    A group counts as its size to the power of `size_power`.
    """
    groups = members_of(labels)
    means = group_sums(vectors, groups)
    divisors = [len(group) ** (1 - size_power) for group in groups]
    means.data /= np.repeat(divisors, np.diff(means.indptr))
    largest = np.zeros(vectors.shape[1], np.float32)
    np.maximum.at(largest, means.indices, means.data)
    focus = np.asarray((largest + TINY) / (means.sum(axis=0) + TINY), np.float32)
    rescale_terms(vectors, focus)
    return focus


class _Groups:
    """The dot products between groups' sums, which are all that merging needs."""

    def __init__(self, vectors: Sparse, labels: Integers, graph: Sparse | None = None) -> None:
        members = members_of(labels)
        sums, selves = group_sums(vectors, members), squared_lengths(vectors)
        self.labels = labels
        self._products = dot_products(sums, sums).astype(float)
        self._selves = np.array([selves[group].sum() for group in members])
        self._sizes = np.array([len(group) for group in members])
        self._links = np.zeros_like(self._products)
        if graph is not None:
            within = membership(members, len(labels))
            self._links += (within @ graph @ within.T).toarray()

    @property
    def count(self) -> int:
        return len(self._sizes)

    def likeness(self) -> Floats:
        """Mean similarity between two groups, over the mean similarity within them.

        Two samples of one topic score about 1, whatever their sizes. Their cosine would be biased
        against small groups, and would let a loose group take in a tight one.
        """
        means, within = self.mean_similarities()
        return _between_groups(2 * means / np.add.outer(within, within))

    def cosines(self) -> Floats:
        """Estimate the cosines between the groups' centroids, free of small samples' bias."""
        means, within = self.mean_similarities()
        tighter, looser = np.maximum.outer(within, within), np.minimum.outer(within, within)
        return _between_groups(
            means / np.sqrt(tighter * looser.clip(tuning.LOOSEST_GROUP_SHARE * tighter))
        )

    def mean_similarities(self) -> tuple[Floats, Floats]:
        """Return the mean similarity between each two groups, and that within each group."""
        means = self._products / np.outer(self._sizes, self._sizes)
        n_pairs = self._sizes * (self._sizes - 1)
        others = (self._products.diagonal() - self._selves) / n_pairs.clip(1)
        return means, np.where(n_pairs > 0, others, self._selves).clip(TINY)

    def link_shares(self) -> Floats:
        """The share of the smaller group's links that lead to the other."""
        volumes = self._links.sum(axis=1).clip(TINY)
        return np.asarray(self._links / np.minimum.outer(volumes, volumes))

    def gains(self) -> Floats:
        """Return each join's change in the total similarity to centroids. Never positive."""
        squares = self._products.diagonal()
        joined = np.sqrt(np.add.outer(squares, squares) + 2 * self._products)
        return _between_groups(joined - np.add.outer(np.sqrt(squares), np.sqrt(squares)))

    def join_best(self, merits: Floats) -> None:
        kept, gone = sorted(divmod(int(merits.argmax()), self.count))
        for table in self._products, self._links:
            table[kept] += table[gone]
            table[:, kept] += table[:, gone]
        self._selves[kept] += self._selves[gone]
        self._sizes[kept] += self._sizes[gone]
        targets = np.arange(self.count)
        rest = np.delete(targets, gone)
        targets[gone:] -= 1
        targets[gone] = kept
        self.labels = np.append(targets, UNASSIGNED)[self.labels]
        self._products = self._products[np.ix_(rest, rest)]
        self._links = self._links[np.ix_(rest, rest)]
        self._selves, self._sizes = self._selves[rest], self._sizes[rest]


def _between_groups(values: Floats) -> Floats:
    np.fill_diagonal(values, -np.inf)
    return values
