"""The default method, which needs neither hubs nor the number of domains.

It keeps the hubs that the text bears out (`topical_hubs`), finds communities among nearest
neighbours (`TopicSearch`), and joins those of one topic (`merge_manners`). It then drops the groups
without a topic, or merges and splits to reach the number asked for. The published method is in
`..paper.steps`.
"""

from collections.abc import Sequence

import numpy as np

from formgrove.models.arrays import Integers
from formgrove.models.domains import tuning
from formgrove.models.domains.discovery.hub_evidence import topical_hubs, with_co_citation
from formgrove.models.domains.discovery.merging import (
    focus_terms,
    merge_down_to,
    merge_languages,
    merge_manners,
)
from formgrove.models.domains.discovery.refinement import refine
from formgrove.models.domains.discovery.splitting import split_up_to
from formgrove.models.domains.discovery.topic_search import TopicSearch
from formgrove.models.domains.thresholds import without_loose_groups
from formgrove.models.domains.vectors.corpus import Corpus


def discover_domains(
    corpus: Corpus, hubs: Sequence[Integers], n_domains: int | None, random: np.random.Generator
) -> Integers:
    """Return a label for each source."""
    hubs = topical_hubs(corpus.vectors, hubs, random)
    labels = _find_topics(corpus, hubs, n_domains or 1, random)
    if not corpus.meanings and len(labels) > tuning.TOPIC_SAMPLE_SIZE and labels.max() > 0:
        # By words alone, a large crawl's topics come in parts. Focused terms bring them together.
        corpus.vocabulary.focus = focus_terms(corpus.vectors, labels, tuning.FOCUS_SIZE_POWER)
        labels = refine(with_co_citation(corpus.vectors, hubs), labels)
        labels = merge_manners(corpus, labels, n_domains or 1)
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
    return (merge_languages if corpus.meanings else merge_manners)(corpus, labels, fewest)
