"""Joining groups that are about the same thing."""

import numpy as np

from formgrove.models.domains.arrays import TINY, UNASSIGNED, Floats, Integers, Sparse
from formgrove.models.domains.centroids import (
    dot_products,
    group_sums,
    members_of,
    membership,
    renumber,
    squared_lengths,
)

# Groups this alike are one topic, even when none of their members are neighbours.
_SAME_TOPIC = 0.65
# Less alike groups need the graph's support: likeness × share of links must reach this.
_SAME_NEIGHBOURHOOD = 0.075


def merge_alike(
    vectors: Sparse, labels: Integers, graph: Sparse | None = None, fewest: int = 1
) -> Integers:
    """Join groups for as long as two of them are one topic.

    Likeness alone joins long pages for their common prose, and links alone join a small topic to
    any large one. Neither measure depends on how many topics there are, as modularity does.
    """
    groups = _Groups(vectors, labels, graph)
    while groups.count > fewest:
        support = np.maximum(groups.link_shares() / _SAME_NEIGHBOURHOOD, 1 / _SAME_TOPIC)
        merits = groups.likeness() * support
        if merits.max() < 1:
            break
        groups.join_best(merits)
    return renumber(groups.labels)


def merge_down_to(vectors: Sparse, labels: Integers, n_groups: int) -> Integers:
    """Join the groups whose members lose least by it, until `n_groups` remain."""
    groups = _Groups(vectors, labels)
    while groups.count > n_groups:
        groups.join_best(groups.gains())
    return renumber(groups.labels)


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
        means = self._products / np.outer(self._sizes, self._sizes)
        n_pairs = self._sizes * (self._sizes - 1)
        others = (self._products.diagonal() - self._selves) / n_pairs.clip(1)
        within = np.where(n_pairs > 0, others, self._selves).clip(TINY)
        return _between_groups(2 * means / np.add.outer(within, within))

    def link_shares(self) -> Floats:
        """The share of the smaller group's links that lead to the other."""
        volumes = self._links.sum(axis=1).clip(TINY)
        return np.asarray(self._links / np.minimum.outer(volumes, volumes))

    def gains(self) -> Floats:
        """The change in the sources' total similarity to their centroids. Never positive."""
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
