"""Context-Aware Form Clustering, as a scikit-learn estimator."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, Self, TypeAlias, get_args

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from formgrove.models.arrays import UNASSIGNED, Integers
from formgrove.models.domains import tuning
from formgrove.models.domains.assignment import domains_of, match_rows
from formgrove.models.domains.descriptions.domains import describe_domains, relabel_by_meaning
from formgrove.models.domains.discovery.hub_evidence import hubs_among
from formgrove.models.domains.discovery.steps import count_domains, discover_domains
from formgrove.models.domains.guidance.steering import Guidance
from formgrove.models.domains.model import DomainModel
from formgrove.models.domains.paper.hac import hac
from formgrove.models.domains.paper.steps import cafc_ch
from formgrove.models.domains.results import Domain, Match
from formgrove.models.domains.serving import build_serving_model, complete_for_meaning
from formgrove.models.domains.vectors.centroids import renumber
from formgrove.models.domains.vectors.corpus import Corpus, read_corpus
from formgrove.models.domains.vectors.voters import with_further_voters, without_groups_of_one_site
from formgrove.models.domains.vectors.weighting import Text, Weighting
from formgrove.models.source import Source

if TYPE_CHECKING:
    from formgrove.models.meaning.encoder import Encoder

Method: TypeAlias = Literal["cafc-ch", "cafc-c", "hac"]


class CAFC(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Group sources into domains (Barbosa, Freire and Silva, ICDE 2007).

    - `n_domains`: make exactly this many, and assign every source. With None the number is
      found, and a source that fits no domain is labelled -1.
    - `method`: k-means from hubs (`cafc-ch`) or from random seeds (`cafc-c`), or `hac`.
    - `text`: which of the two feature spaces to use.
    - `uniform_weights`: ignore where a word stands.
    - `paper`: weigh terms and choose seeds just as the paper does. docs/methods/domains.md lists
      what the default does instead.
    - `min_hub_size`: ignore hubs that cite fewer sources.
    - `encoder`: compare sources by their meaning too, which groups them across languages. It is
      not needed if every source has its `meaning` already.
    - `label_language`: label domains in this language, where their members use it.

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
        encoder: "Encoder | None" = None,
        label_language: str = "en",
    ) -> None:
        self.n_domains = n_domains
        self.method = method
        self.text = text
        self.uniform_weights = uniform_weights
        self.paper = paper
        self.min_hub_size = min_hub_size
        self.random_state = random_state
        self.encoder = encoder
        self.label_language = label_language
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
        previous: Sequence[int | None] = (),
        pins: Mapping[int, int] | None = None,
        kept: Collection[int] = (),
        named: Collection[int] = (),
        sites: Sequence[Hashable] = (),
        topics: Mapping[int, str | Source] | None = None,
    ) -> Self:
        """Cluster `sources`. They are read once, before the other arguments. `y` is ignored.

        - `hubs`: for each hub, the positions of the sources that it cites.
        - `previous`: the id of each source's domain so far, or None. `ids_` carries these on.
        - `pins`: the id of the domain that the source at a position must end in. An id that no
          cluster carries declares a domain, which grows from its pinned sources.
        - `kept`: ids that must be carried on, for as long as they have previous members.
        - `named`: ids that are kept while their members keep together, and end if those scatter.
        - `sites`: the site of each source. No site can then make or break a domain.
        - `topics`: the name or description of a domain to declare, by its id. It may stay empty.

        Declared and kept domains may come on top of `n_domains`.
        """
        self._check_parameters()
        weighting = Weighting(self.text, self.uniform_weights, self.paper)
        whole = read_corpus(self._with_meaning(sources), weighting, () if self.paper else sites)
        n_sources = whole.vectors.shape[0]
        if self.n_domains is not None and n_sources < self.n_domains:
            raise ValueError(f"cannot make {self.n_domains} domains from {n_sources} sources")
        guidance = Guidance.of(n_sources, previous, pins or {}, kept, named)
        # Only the voters are clustered: a few sources of each site.
        voters = (
            whole.voters if len(whole.voters) >= (self.n_domains or 1) else np.arange(n_sources)
        )
        corpus = whole.take(voters)
        labels = self._cluster(corpus, hubs_among(voters, hubs, n_sources, self.min_hub_size))
        if sites and self.n_domains is None and not self.paper and n_sources >= tuning.TINY_CRAWL:
            labels = without_groups_of_one_site(labels, [sites[at] for at in voters])

        # Pinned sources join only now, since one more voter can change clusters far from its own.
        pinned = np.flatnonzero(guidance.pins != UNASSIGNED)
        if len(np.setdiff1d(pinned, voters)):
            voters, labels = with_further_voters(whole.vectors, voters, renumber(labels), pinned)
            corpus = whole.take(voters)
        guidance = guidance.take(voters)
        declared = {id_: self._as_source(topic) for id_, topic in (topics or {}).items()}
        self.model_, matches, self.ids_ = build_serving_model(
            corpus, renumber(labels), guidance, declared, fixed=self.n_domains is not None
        )
        self._topics = {at for at, id_ in enumerate(self.ids_) if id_ in declared}
        labels = domains_of(matches)
        self.domains_ = describe_domains(corpus, labels, matches, self.label_language)
        for domain in self.domains_:
            domain.typical = voters[domain.typical].tolist()
        empty = self.ids_[len(self.domains_) :]
        self.domains_ += [
            Domain(declared[id_].title, [], [], []) for id_ in empty if id_ is not None
        ]
        if corpus.meanings:
            complete_for_meaning(self.model_, corpus, labels, voters.tolist())
            if self.encoder:
                relabel_by_meaning(
                    self.domains_[: labels.max() + 1], self.model_, self.encoder.encode
                )

        self.matches_ = self._match_all(whole, dict(zip(voters.tolist(), matches, strict=True)))
        self.labels_ = domains_of(self.matches_)
        for at in pins or ():  # Without its pin, it would go back to a domain that has lasted.
            if previous and previous[at] is not None and previous[at] in self.ids_:
                self.matches_[at].without_pin = self.ids_.index(previous[at])
        return self

    def predict(self, sources: Iterable[Source]) -> Integers:
        """Return each source's domain, or -1. With `n_domains`, none is left out."""
        check_is_fitted(self)
        matches = map(self.model_.match, self._with_meaning(sources))
        return domains_of([*map(self._placed, matches)])

    def _with_meaning(self, sources: Iterable[Source]) -> Iterable[Source]:
        if self.encoder is None or self.paper:
            return sources
        return map(self.encoder.with_meaning, sources)

    def _as_source(self, topic: str | Source) -> Source:
        if isinstance(topic, Source):
            return topic
        return Source.of_topic(topic, self.encoder.encode([topic]) if self.encoder else b"")

    def _match_all(self, corpus: Corpus, known: dict[int, Match]) -> list[Match]:
        """Return a match for every source. Those left out of clustering are matched as new ones."""
        rest = np.setdiff1d(np.arange(corpus.vectors.shape[0]), [*known])
        late = map(self._placed, match_rows(self.model_, corpus.vectors[rest]))
        known = known | dict(zip(rest.tolist(), late, strict=True))
        matches = [known[at] for at in range(len(known))]
        return [*map(self.model_.explained, matches, corpus.meanings)] or matches

    def _placed(self, match: Match) -> Match:
        """With `n_domains`, put a source in its nearest domain, unless that is a named topic."""
        if self.n_domains is not None and match.nearest not in self._topics:
            match.domain = match.nearest
        return match

    def _cluster(self, corpus: Corpus, hubs: list[Integers]) -> Integers:
        """Return a cluster for each source, by the default method or one of the paper's."""
        random = np.random.default_rng(self.random_state)
        if self.method != "cafc-ch":
            hubs = []
        elif not self.paper:
            return discover_domains(corpus, hubs, self.n_domains, random)
        # The paper's methods have to be told how many domains to make.
        n_domains = self.n_domains or count_domains(corpus, hubs, random)
        if self.method == "hac":
            return hac(corpus, n_domains, random)
        return cafc_ch(corpus, hubs, n_domains, random)
