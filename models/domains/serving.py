"""From clusters to the model that assigns new sources."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from formgrove.models.arrays import TINY, Integers, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.assignment import (
    assign_all,
    assign_as_clustered,
    assign_fitting,
    model_of,
)
from formgrove.models.domains.examples import MOST_EXAMPLES, Examples
from formgrove.models.domains.guidance.assignment import assign_guided
from formgrove.models.domains.guidance.steering import Guidance
from formgrove.models.domains.guidance.taxonomy import claim_sources, name_vectors, with_claims
from formgrove.models.domains.model import DomainModel
from formgrove.models.domains.results import Match
from formgrove.models.domains.thresholds import fit_thresholds
from formgrove.models.domains.vectors.centroids import members_of, squared_lengths
from formgrove.models.domains.vectors.corpus import Corpus
from formgrove.models.source import Source


def build_serving_model(
    corpus: Corpus,
    labels: Integers,
    guidance: Guidance,
    topics: Mapping[int, Source],
    *,
    fixed: bool,
) -> tuple[DomainModel, list[Match], list[int | None]]:
    """Adjust the clusters to the operator's guidance and named topics, and build their model.

    Also return each source's match, and the earlier id that each domain carries on, or None.
    `fixed` says that the number of domains was given.
    """
    names = name_vectors(corpus, [*topics.values()])
    if topics:
        claims = claim_sources(corpus, labels, names)
        labels, guidance = with_claims(labels, claims), guidance.with_topics([*topics], claims)
    if fixed:
        assign = assign_as_clustered if corpus.vocabulary.weighting.paper else assign_all
    else:
        assign = assign_fitting
    model, matches, carried = assign_guided(corpus, labels, guidance, assign, fixed=fixed)
    ids = [guidance.ids[carried[at]] if at in carried else None for at in range(model.n_domains)]
    empty = {row: id_ for row, id_ in enumerate(topics) if id_ not in ids}
    return _with_empty_topics(model, names[[*empty]]), matches, [*ids, *empty.values()]


def _with_empty_topics(model: DomainModel, names: Sparse) -> DomainModel:
    """Add a domain for each name that has no members yet, so that its first one finds it."""
    if not names.shape[0]:
        return model
    thresholds = np.append(model.thresholds, [tuning.NAME_TO_SOURCE_COSINE] * names.shape[0])
    larger = model_of(model.vocabulary, sparse.vstack([model.centroids, names]), thresholds)
    larger.set_stray_pins(model.stray_pins)
    return larger


def complete_for_meaning(
    model: DomainModel, corpus: Corpus, labels: Integers, positions: Sequence[int]
) -> None:
    """Add examples of each domain, and thresholds for a source whose meaning is still awaited.

    `positions` has the number by which each of the corpus's sources is known as an example.
    """
    groups = members_of(labels)
    spread = [group[:: 1 + (len(group) - 1) // MOST_EXAMPLES].tolist() for group in groups]
    model.examples = [
        Examples([positions[at] for at in group], [corpus.meanings[at] for at in group])
        for group in spread + [[]] * (model.n_domains - len(groups))
    ]
    words = corpus.words(np.arange(len(labels)))
    words.data /= np.repeat(np.sqrt(squared_lengths(words) + TINY), np.diff(words.indptr))
    model.word_thresholds = model.thresholds.copy()
    model.word_thresholds[: len(groups)] = fit_thresholds(words, labels)
