"""Learning which of a site's own links lead to a search form.

The idea is from Barbosa and Freire, "An Adaptive Crawler for Locating Hidden-Web Entry Points".
"""

import math
import re
import zlib
from array import array

from formgrove.models.forms.concepts import mentions_keywords

_WEIGHTS = 1 << 18
_STEP = 0.5
# At first, one link in six is taken to lead to a form, and most that say "search".
_PRIOR, _SEARCH_WORD = -1.6, 2.5
_WORD = re.compile(r"[^\W\d_]{2,20}")


class FormPaths:
    """A logistic regression on the hashed words of a link's text and path, learned link by link.

    scikit-learn has the same, but takes a millisecond for each call and 60 MB to import.

    >>> paths = FormPaths()
    >>> for _ in range(5):
    ...     paths.learn("https://a.example/stock", "Our stock", 1)
    ...     paths.learn("https://a.example/team", "Our team", 0)
    >>> paths.chance("https://b.example/stock", "") > 2 * paths.chance("https://b.example/team", "")
    True
    """

    def __init__(self) -> None:
        self._weights = array("f", bytes(4 * _WEIGHTS))

    def chance(self, url: str, text: str) -> float:
        return self._chance(*_features_of(url, text))

    def learn(self, url: str, text: str, outcome: float) -> None:
        """`outcome` is 1 if the link's page had a new form, and less if it only led to one."""
        features, prior = _features_of(url, text)
        error = outcome - self._chance(features, prior)
        for feature in features:
            self._weights[feature] += _STEP * error / math.sqrt(len(features))

    def _chance(self, features: set[int], prior: float) -> float:
        total = prior + sum(map(self._weights.__getitem__, features))
        return 1 / (1 + math.exp(-max(total, -30)))


def _features_of(url: str, text: str) -> tuple[set[int], float]:
    words = _WORD.findall(f"{text[:80]} {url.split('/', 3)[3][:80]}".lower())
    # A headline or an article's address may mention a search, and is none.
    says_search = len(words) <= 8 and mentions_keywords(" ".join(words))
    features = {zlib.crc32(word.encode()) % _WEIGHTS for word in (*words, str(len(words) // 4))}
    return features, _PRIOR + _SEARCH_WORD * says_search
