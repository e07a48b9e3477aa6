"""Context-Aware Form Clustering, as an estimator."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, Self, TypeAlias, get_args

import numpy as np

from formgrove.models.domains.arrays import Integers
from formgrove.models.domains.assignment import (
    assign_all,
    assign_as_clustered,
    assign_fitting,
    domains_of,
)
from formgrove.models.domains.centroids import renumber
from formgrove.models.domains.corpus import Corpus, read_corpus
from formgrove.models.domains.descriptions import describe_domains
from formgrove.models.domains.discovery import count_domains, discover_domains
from formgrove.models.domains.guidance import Guidance
from formgrove.models.domains.guidance_assignment import assign_guided
from formgrove.models.domains.hac import hac
from formgrove.models.domains.hubs import generate_hubs, select_hub_clusters
from formgrove.models.domains.kmeans import cafc_c, select_seeds
from formgrove.models.domains.model import DomainModel
from formgrove.models.domains.results import Domain, Match
from formgrove.models.domains.source import Source
from formgrove.models.domains.weighting import Text, Weighting

Method: TypeAlias = Literal["cafc-ch", "cafc-c", "hac"]


class CAFC:
    """Group sources into domains (Barbosa, Freire and Silva, ICDE 2007).

    - `n_domains`: make exactly this many, and assign every source. With None the number is
      found, and a source that fits no domain is labelled -1.
    - `method`: k-means from hubs (`cafc-ch`) or from random seeds (`cafc-c`), or `hac`.
    - `text`: which of the two feature spaces to use.
    - `uniform_weights`: ignore where a word stands.
    - `paper`: weigh terms and choose seeds just as the paper does. docs/domains.md lists what
      the default does instead.
    - `min_hub_size`: ignore hubs that cite fewer sources.

    Memory grows with the sources' distinct terms, and with sources × domains. The same sources
    in the same order give the same result.

    >>> texts = ["flights airline", "flight airline", "books author", "book author"]
    >>> sources = [Source(text, form=dict.fromkeys(text.split(), 1)) for text in texts]
    >>> cafc = CAFC().fit(sources)
    >>> sorted(domain.label for domain in cafc.domains_)
    ['book, author', 'flight, airline']
    >>> cafc.model_.match(Source("new", form={"recipes": 1})).domain is None
    True
    """

    labels_: Integers
    matches_: list[Match]
    domains_: list[Domain]
    model_: DomainModel
    ids_: list[int | None]
    """For each domain, the earlier id that it carries on, or None if it is new."""

    def __init__(
        self,
        *,
        n_domains: int | None = None,
        method: Method = "cafc-ch",
        text: Text = "both",
        uniform_weights: bool = False,
        paper: bool = False,
        min_hub_size: int = 8,
        random_state: int = 0,
    ) -> None:
        if n_domains is not None and n_domains < 1:
            raise ValueError(f"n_domains must be at least 1, not {n_domains}")
        for name, value, choices in ("method", method, Method), ("text", text, Text):
            if value not in get_args(choices):
                raise ValueError(f"{name} must be one of {get_args(choices)}, not {value!r}")
        self.n_domains = n_domains
        self.method = method
        self.text = text
        self.uniform_weights = uniform_weights
        self.paper = paper
        self.min_hub_size = min_hub_size
        self.random_state = random_state

    def fit(
        self,
        sources: Iterable[Source],
        *,
        hubs: Iterable[Collection[int]] = (),
        previous: Sequence[int | None] = (),
        pins: Mapping[int, int] | None = None,
        kept: Collection[int] = (),
    ) -> Self:
        """Read `sources` once, and only then the other arguments.

        - `hubs`: for each hub, the positions of the sources that it cites.
        - `previous`: the id of each source's domain so far, or None. `ids_` carries these on.
        - `pins`: the id of the domain that the source at a position must end in. An id that no
          cluster carries declares a domain, which grows from its pinned sources.
        - `kept`: ids that must be carried on, for as long as they have previous members.

        Declared and kept domains may come on top of `n_domains`.
        """
        corpus = read_corpus(sources, Weighting(self.text, self.uniform_weights, self.paper))
        n_sources = corpus.vectors.shape[0]
        if self.n_domains is not None and n_sources < self.n_domains:
            raise ValueError(f"cannot make {self.n_domains} domains from {n_sources} sources")
        guidance = Guidance.of(n_sources, previous, pins or {}, kept)
        labels = self._cluster(corpus, generate_hubs(hubs, n_sources, max(2, self.min_hub_size)))
        self.model_, self.matches_, carried = self._assign(corpus, renumber(labels), guidance)
        self.labels_ = domains_of(self.matches_)
        self.ids_ = [
            guidance.ids[carried[at]] if at in carried else None
            for at in range(self.model_.n_domains)
        ]
        self.domains_ = describe_domains(corpus, self.labels_, self.matches_)
        return self

    def predict(self, sources: Iterable[Source]) -> Integers:
        """Label sources by the rule of `labels_`: with `n_domains`, none is left out."""
        matches = [self.model_.match(source) for source in sources]
        if self.n_domains is None:
            return domains_of(matches)
        return np.array([match.nearest for match in matches], int)

    def _assign(
        self, corpus: Corpus, labels: Integers, guidance: Guidance
    ) -> tuple[DomainModel, list[Match], dict[int, int]]:
        if self.n_domains is None:
            assign = assign_fitting
        else:
            assign = assign_as_clustered if self.paper else assign_all
        return assign_guided(corpus, labels, guidance, assign, fixed=self.n_domains is not None)

    def _cluster(self, corpus: Corpus, hubs: list[Integers]) -> Integers:
        random = np.random.default_rng(self.random_state)
        if self.method != "cafc-ch":
            hubs = []
        elif not self.paper:
            return discover_domains(corpus, hubs, self.n_domains, random)
        # The paper's methods have to be told how many domains to make.
        n_domains = self.n_domains or count_domains(corpus, hubs, random)
        if self.method == "hac":
            return hac(corpus, n_domains, random)
        seeds = select_hub_clusters(corpus, hubs, n_domains)
        seeds += select_seeds(corpus.vectors.shape[0], n_domains - len(seeds), random)
        return cafc_c(corpus, seeds)
