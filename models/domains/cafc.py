"""Context-Aware Form Clustering, as a scikit-learn estimator."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, Self, TypeAlias, get_args

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from formgrove.models.arrays import UNASSIGNED, Integers
from formgrove.models.domains import tuning
from formgrove.models.domains.declared import build_model
from formgrove.models.domains.descriptions import describe_topics
from formgrove.models.domains.grouping import find_so_many_groups, renumber
from formgrove.models.domains.guidance import (
    Guidance,
    carry_topic_ids,
    keep_edited_domains,
    movements,
)
from formgrove.models.domains.labels import label_by_meaning, passages_for_labels
from formgrove.models.domains.model import DomainModel
from formgrove.models.domains.paper import FormPages, cafc_ch, generate_hubs, hac
from formgrove.models.domains.results import Domain, Match
from formgrove.models.domains.sample import PackedSources, Sample, choose_sample
from formgrove.models.domains.tree import find_domains
from formgrove.models.domains.weighting import Text, Weighting
from formgrove.models.source import Source

if TYPE_CHECKING:
    from formgrove.models.meaning.encoder import Encoder

Method: TypeAlias = Literal["cafc-ch", "cafc-c", "hac"]


@dataclass(kw_only=True, eq=False, repr=False)
class CAFC(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Group sources into a tree of topics (after Barbosa, Freire and Silva, ICDE 2007).

    - `n_domains`: make exactly this many domains, and assign every source. With None the number
      is found, and a source that fits no domain is labelled -1.
    - `method`: the default (`cafc-ch`), k-means from random seeds (`cafc-c`), or `hac`.
    - `text`: which of the two spaces of words to use.
    - `uniform_weights`: ignore where a word stands.
    - `paper`: weigh terms and choose seeds just as the paper does. docs/methods/domains.md lists
      what the default does instead.
    - `min_hub_size`: ignore hubs that cite fewer sources.
    - `encoder`: compare sources by their meaning too, which groups them across languages, and
      label topics with names. Only the labels need it if every source has its `meaning` already.
    - `label_language`: label topics in this language, where the sources use it.

    Up to 5,000 sources are clustered, and the rest are assigned. The same sources in the same
    order give the same result.

    >>> texts = ["flights airline", "flight airline", "books author", "book author"]
    >>> sources = [Source(text, form=dict.fromkeys(text.split(), 1)) for text in texts]
    >>> cafc = CAFC().fit(sources)
    >>> sorted(domain.label for domain in cafc.domains_)
    ['book, author', 'flight, airline']
    >>> cafc.model_.match(Source("new", form={"recipes": 1})).domain is None
    True
    """

    n_domains: int | None = None
    method: Method = "cafc-ch"
    text: Text = "both"
    uniform_weights: bool = False
    paper: bool = False
    min_hub_size: int = 8
    random_state: int = 0
    encoder: "Encoder | None" = None
    label_language: str = "en"

    labels_: Integers = field(init=False)
    matches_: list[Match] = field(init=False)
    topics_: list[Domain] = field(init=False)
    """Every node of the tree. The domains come first, so each has the same position in both."""
    domains_: list[Domain] = field(init=False)
    model_: DomainModel = field(init=False)
    ids_: list[int | None] = field(init=False)
    """For each topic, the earlier or declared id that it carries, or None if it is new."""
    movements_: dict[int, float] = field(init=False)
    """By id, the cosine distance between each surviving domain's old and new centroids."""

    def __post_init__(self) -> None:
        self._check_parameters()

    def _check_parameters(self) -> None:
        if self.n_domains is not None and self.n_domains < 1:
            raise ValueError(f"n_domains must be at least 1, not {self.n_domains}")
        for name, value, choices in ("method", self.method, Method), ("text", self.text, Text):
            if value not in get_args(choices):
                raise ValueError(f"{name} must be one of {get_args(choices)}, not {value!r}")

    def fit(
        self,
        sources: Iterable[Source],
        y: object = None,
        *,
        hubs: Iterable[Collection[int]] = (),
        sites: Sequence[Hashable] = (),
        topics: Mapping[int, str | Source] | None = None,
        guidance: Guidance | None = None,
    ) -> Self:
        """Cluster `sources`. They are read once, before the other arguments. `y` is ignored.

        - `hubs`: for each hub, the positions of the sources that it cites.
        - `sites`: the site of each source. No site can then make or break a domain.
        - `topics`: the name or description of a topic to declare, by its id. It may stay empty.
        - `guidance`: the ids to carry on from an earlier fit, and the operator's edits.

        Declared and edited domains may come on top of `n_domains`.
        """
        self._check_parameters()
        everything, guidance = PackedSources(self._with_meaning(sources)), guidance or Guidance()
        sample = self._sample(everything, sites, guidance)
        hubs = generate_hubs(hubs, len(everything), max(2, self.min_hub_size))
        labels = self._cluster(sample, [*map(sample.rows_of, hubs)])
        labels, ids = keep_edited_domains(sample, labels, guidance)
        declared = {id_: self._as_source(topic) for id_, topic in (topics or {}).items()}
        self.model_, positions = build_model(everything, sample, labels, declared, guidance, ids)

        # With a number of domains, none may be left empty, so the sample stays as it was clustered.
        found = dict(zip(sample.positions, labels.tolist(), strict=True)) if self.n_domains else {}
        held = {id_: at for at, id_ in ids.items() if id_ in guidance.merged}
        found |= {at: held[id_] for id_ in held for at in guidance.anchors[id_]}
        self.matches_ = [self._match(each, found.get(at)) for at, each in enumerate(everything)]
        paths = [self.model_.path_to(match.found) for match in self.matches_]
        ids = carry_topic_ids(sample, paths, guidance, ids)
        for at in _close_calls(self.matches_, guidance, ids):
            if not any(at in guidance.anchors[id_] for id_ in held):
                self.matches_[at] = self._match(everything[at], self.matches_[at].runner_up)
        ids |= {at: id_ for id_, at in positions.items()}
        self.ids_ = [*map(ids.get, range(len(self.model_.nodes)))]
        self.movements_ = movements(sample, paths, guidance, ids)
        self.labels_ = _domains_of(self.matches_)
        self._describe(sample, {positions[id_]: name.title for id_, name in declared.items()})
        return self

    def predict(self, sources: Iterable[Source]) -> Integers:
        """Return each source's domain, or -1. With `n_domains`, none is left out."""
        check_is_fitted(self)
        return _domains_of([*map(self._match, self._with_meaning(sources))])

    def _with_meaning(self, sources: Iterable[Source]) -> Iterable[Source]:
        return self.encoder.with_meanings(sources) if self.encoder and not self.paper else sources

    def _as_source(self, topic: str | Source) -> Source:
        if isinstance(topic, Source):
            return topic
        return Source.of_topic(topic, self.encoder.encode([topic]) if self.encoder else b"")

    def _sample(self, sources: PackedSources, sites: Sequence[Hashable], given: Guidance) -> Sample:
        if not len(sources):
            raise ValueError("there are no sources to cluster")
        if len(sources) < (self.n_domains or 1):
            raise ValueError(f"cannot make {self.n_domains} domains from {len(sources)} sources")
        if len(sites) not in (0, len(sources)):
            raise ValueError(f"sites has {len(sites)} entries for {len(sources)} sources")
        sites = range(len(sources)) if self.paper or not len(sites) else sites
        domains = [*map(given.domain_of, range(len(sources)))]
        positions = choose_sample(sources.ranks, sites, domains, self.n_domains or 1)
        weighting = Weighting(self.text, self.uniform_weights, self.paper)
        return Sample.of(sources, positions, sites, weighting)

    def _cluster(self, sample: Sample, hubs: list[Integers]) -> Integers:
        """Return a domain for each sampled source, by the default method or one of the paper's."""
        hubs = [hub for hub in hubs if len(hub) > 1 and self.method == "cafc-ch"]
        is_default = self.method == "cafc-ch" and not self.paper
        n_domains = self.n_domains
        if n_domains is None:
            labels = find_domains(sample, hubs)
            n_domains = labels.max() + 1  # The paper's methods have to be told.
            if is_default or not n_domains:
                return labels
        if is_default:
            return find_so_many_groups(sample.vectors, n_domains, sample.n_neighbours, hubs)
        pages = FormPages(sparse.csr_array(sample.vectors))
        if self.paper:
            n_page_terms = sample.space.vocabulary.n_page_terms
            pages = FormPages(sample.terms, n_page_terms if self.text == "both" else None)
        if self.method == "hac":
            return renumber(hac(pages, n_domains))
        return renumber(cafc_ch(pages, hubs, n_domains, np.random.default_rng(self.random_state)))

    def _match(self, source: Source, found: int | None = None) -> Match:
        match = self.model_.match(source, found)
        if self.n_domains is not None and match.domain is None:
            scores = self.model_.scores(source)
            scores[[node.is_declared for node in self.model_.nodes[: len(scores)]]] = -1
            return self.model_.match(source, int(scores.argmax()))
        return match

    def _describe(self, sample: Sample, names: Mapping[int, str]) -> None:
        self.topics_ = describe_topics(sample, self.model_, self.matches_, self.label_language)
        self.domains_ = self.topics_[: self.model_.n_domains]
        for at, name in names.items():
            self.topics_[at].label = name or self.topics_[at].label
        if self.encoder and self.topics_ and self.model_.has_meaning:
            passages = passages_for_labels(self.topics_)
            encoded = self.encoder.encode_each([*passages.values()])
            meanings = dict(zip(passages, encoded, strict=True))
            label_by_meaning(self.topics_, self.model_, meanings, self.label_language)


def _close_calls(matches: Sequence[Match], guidance: Guidance, ids: Mapping[int, int]) -> list[int]:
    """Return the sources that should stay in their earlier domain, as it is a close runner-up."""
    return [
        at
        for at, match in enumerate(matches)
        if match.domain in ids
        and match.found in match.topics
        and match.runner_up is not None
        and ids.get(match.runner_up, UNASSIGNED) == guidance.domain_of(at)
        and (match.runner_up_score or 0) >= tuning.CLOSE_CALL_SHARE * match.score
    ]


def _domains_of(matches: list[Match]) -> Integers:
    return np.array([UNASSIGNED if m.domain is None else m.domain for m in matches], int)
