"""Context-Aware Form Clustering, as a scikit-learn estimator."""

from collections.abc import Iterable

from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from formgrove.models.arrays import Integers
from formgrove.models.domains.assignment import domains_of
from formgrove.models.domains.clustering import DomainClusterer
from formgrove.models.source import Source


class CAFC(DomainClusterer, ClusterMixin, BaseEstimator):  # type: ignore[misc]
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

    def predict(self, sources: Iterable[Source]) -> Integers:
        """Return each source's domain, or -1. With `n_domains`, none is left out."""
        check_is_fitted(self)
        matches = map(self.model_.match, self._with_meaning(sources))
        return domains_of([*map(self._placed, matches)])
