"""Finding the tree of topics: the domains, broad topics above them, and narrow ones below."""

from collections.abc import Iterator, Sequence

import numpy as np

from formgrove.models.arrays import Floats, Integers
from formgrove.models.domains import tuning
from formgrove.models.domains.grouping import (
    fit_thresholds,
    join_similar,
    median_scores,
    members_of,
    refined,
    smoothed,
    sums_of,
)
from formgrove.models.domains.model import Node
from formgrove.models.domains.sample import Sample
from formgrove.models.meaning.vectors import unit

# In a smaller group, or a smaller parent, chance alone makes sources lean the same way.
_FEWEST_IN_NARROW, _NARROW_TOPICS_IN_PARENT = 6, 5
# The share of `tuning.LEAST_LEANING` that a group must reach in words, and also in meaning.
_SHARE_IN_EACH = 0.7


def find_domains(sample: Sample, hubs: Sequence[Integers] = ()) -> Integers:
    """Return each sampled source's domain, or -1.

    Words help to choose a source's neighbours. Groups are then joined by their meaning alone,
    since a topic's languages have no words in common.
    """
    space, smallest = sample.space, sample.smallest_domain
    averaged = unit(smoothed(sample.vectors, sample.n_neighbours, hubs)[:, space.across_languages])
    least = tuning.JOINING_SIMILARITY if space.has_meaning else tuning.JOINING_SIMILARITY_BY_WORDS
    groups = join_similar(averaged, least)
    return refined(sample.vectors, groups, sample.sites, smallest, tuning.LEAST_MEMBER_SCORE)


def domain_nodes(sample: Sample, labels: Integers) -> list[Node]:
    """Return a node for each domain, with what a source needs to fit it."""
    domains = members_of(labels)
    means = unit(sums_of(sample.vectors, domains))
    least = fit_thresholds(sample.vectors, labels).tolist()
    # A source that is not yet encoded gets a threshold from the members' scores by words alone.
    by_words = fit_thresholds(sample.word_vectors, labels).clip(tuning.LEAST_MEMBER_SCORE / 2)
    return [
        Node("domain", means[at], least[at], float(by_words[at]), examples=sample.examples(rows))
        for at, rows in enumerate(domains)
    ]


def with_broad_and_narrow(nodes: list[Node], sample: Sample, labels: Integers) -> list[Node]:
    """Add the topics above and below the domains that `labels` numbers, which start `nodes`."""
    nodes, domains = [*nodes], members_of(labels)
    centroids = np.array([node.direction for node in nodes[: len(domains)]])
    for group in members_of(join_similar(centroids, tuning.BROAD_SIMILARITY)):
        if 1 < len(group) < len(domains):
            for domain in group:
                nodes[domain].parent = len(nodes)
            nodes.append(Node("broad", unit(centroids[group].sum(axis=0))))
    languages = np.array([source.language for source in sample.sources])
    waiting = [(domain, rows, sample.vectors[rows]) for domain, rows in enumerate(domains)]
    for parent, rows, vectors in waiting:
        # What is left of each source without its parent's topic, and without its language.
        along = nodes[parent].direction
        rest = vectors - np.outer(vectors @ along, along)
        for language in set(languages[rows].tolist()):
            rest[languages[rows] == language] -= rest[languages[rows] == language].mean(axis=0)
        for members in _narrow_groups(sample, rest, sample.sites[rows]):
            waiting.append((len(nodes), rows[members], rest[members]))
            direction, least = unit(rest[members].sum(axis=0)), tuning.LEAST_LEANING
            nodes.append(Node("narrow", direction, least, least, parent))
    return nodes


def _narrow_groups(sample: Sample, rest: Floats, sites: Integers) -> Iterator[Integers]:
    """Yield the groups whose residual vectors, `rest`, point the same way in words and in meaning.

    Chance or a shared template makes a group in only one of the two. Near-copies make none, since
    their residuals are close to zero.
    """
    smallest = max(sample.n_neighbours, _FEWEST_IN_NARROW)
    if len(rest) < _NARROW_TOPICS_IN_PARENT * smallest:
        return
    groups = join_similar(smoothed(rest, 2 * smallest // 3), tuning.JOINING_SIMILARITY_BY_WORDS)
    labels = refined(rest, groups, sites, smallest, tuning.LEAST_LEANING)
    parts = rest[:, : sample.space.n_word_dimensions], rest[:, sample.space.across_languages]
    weaker = np.minimum(*(median_scores(part, labels) for part in parts))
    for members, leaning in zip(members_of(labels), weaker, strict=True):
        if leaning >= _SHARE_IN_EACH * tuning.LEAST_LEANING and len(members) < len(rest):
            yield members
