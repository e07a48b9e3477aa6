"""The default CAFC-CH, which needs neither hubs nor the number of domains."""

from collections.abc import Sequence

import numpy as np

from formgrove.models.domains.arrays import Integers
from formgrove.models.domains.corpus import Corpus
from formgrove.models.domains.hub_evidence import topical_hubs
from formgrove.models.domains.merging import merge_down_to, merge_manners
from formgrove.models.domains.splitting import split_up_to
from formgrove.models.domains.thresholds import without_loose_groups
from formgrove.models.domains.topic_search import TopicSearch


def discover_domains(
    corpus: Corpus, hubs: Sequence[Integers], n_domains: int | None, random: np.random.Generator
) -> Integers:
    """Return a label for each source."""
    hubs = topical_hubs(corpus.vectors, hubs, random)
    labels = _find_topics(corpus, hubs, n_domains or 1, random)
    if n_domains is None:
        return without_loose_groups(corpus, labels)
    labels = merge_down_to(corpus.vectors, labels, n_domains)
    # Those still unassigned share no word with any group, so one place is as good as another.
    return split_up_to(corpus, labels.clip(0), n_domains, random)


def count_domains(corpus: Corpus, hubs: Sequence[Integers], random: np.random.Generator) -> int:
    hubs = topical_hubs(corpus.vectors, hubs, random)
    return max(1, int(_find_topics(corpus, hubs, 1, random).max()) + 1)


def _find_topics(
    corpus: Corpus, hubs: Sequence[Integers], fewest: int, random: np.random.Generator
) -> Integers:
    labels = TopicSearch(corpus, hubs, fewest, random).run()
    return merge_manners(corpus, labels, fewest)
