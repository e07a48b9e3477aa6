"""Any number of generated sources, in 50 uneven domains with related neighbours.

Half are thin, as a bare form of tel8 is, and half have a whole page around them, as in topics.
The shares below were set to match those two sets' statistics, which `source_statistics` prints.
"""

import functools
import itertools
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from formgrove.models.source import Source

N_DOMAINS = 50
_FAMILY_SIZES = (1, 2, 3, 4) * 5
_THEMES_PER_DOMAIN = 6
_TEMPLATES = 40
_SYLLABLES = ["".join(pair) for pair in itertools.product("bdfgklmnprtvz", "aiou")]
_ENDINGS = ("", "s", "ing", "ed")
_LANGUAGE_WORDS = 20_000_000
# A topic's words are drawn from these ranks of the language, so others use them too.
_TOPICAL_RANKS = range(300, 30_000)
_MOST_WORDS = 400

# Shares of a passage's words: the domain's, its family's, the theme's, boilerplate, the site's
# own, and the language's at large.
_NAME = (0.30, 0.08, 0.07, 0.10, 0.25, 0.20)
_FIELDS = (0.40, 0.16, 0.04, 0.34, 0.02, 0.04)
_SEARCH_BOX = (0.08, 0.04, 0.02, 0.80, 0.03, 0.03)
_PROSE = (0.20, 0.06, 0.06, 0.12, 0.08, 0.48)
_MARGIN = (0.05, 0.02, 0.03, 0.45, 0.10, 0.35)
# For each part of a whole page: its median number of words, and their shares.
_PAGE = {
    "summary": (13, _PROSE),
    "heading": (28, _PROSE),
    "body": (300, _PROSE),
    "link": (85, _PROSE),
    "margin": (130, _MARGIN),
}


@functools.lru_cache(1 << 18)
def _spell(number: int) -> str:
    rank, ending = divmod(number, len(_ENDINGS))
    word, rank = "", rank + len(_SYLLABLES)
    while rank:
        rank, syllable = divmod(rank, len(_SYLLABLES))
        word += _SYLLABLES[syllable]
    return word + "n" + _ENDINGS[ending]


class _Zipf:
    """Endless words, each as likely as 1 / (its place + `flatness`) ** `exponent`."""

    def __init__(
        self, ranks: np.ndarray | range, flatness: float, exponent: float, seed: int
    ) -> None:
        self._random = np.random.default_rng(seed)
        self._ranks, self._flatness, self._power = ranks, flatness, 1 - exponent
        self._words = itertools.chain.from_iterable(iter(self._draw, None))

    def take(self, count: int) -> list[str]:
        return list(itertools.islice(self._words, count))

    def _draw(self, count: int = 1024) -> list[str]:
        ends = np.array([self._flatness, self._flatness + len(self._ranks)]) ** self._power
        places = self._random.uniform(*sorted(ends), count) ** (1 / self._power) - self._flatness
        endings = self._random.choice(len(_ENDINGS), count, p=[0.8, 0.12, 0.04, 0.04])
        pairs = zip(places.astype(int).tolist(), endings.tolist(), strict=True)
        return [_spell(int(self._ranks[at]) * len(_ENDINGS) + ending) for at, ending in pairs]


@dataclass
class _Domain:
    own: _Zipf
    family: _Zipf
    themes: list[_Zipf]
    """Each source leans to one, as a shop for music may to jazz."""
    lists: list[list[str]]
    """Options that its family's forms share, such as airports."""


class GeneratedCrawl:
    """Yields each source with its domain. The largest domain has 50 times the smallest's share."""

    def __init__(self, seed: int = 0) -> None:
        self._random = random.Random(seed)
        self._language = _Zipf(range(_LANGUAGE_WORDS), 150, 1.55, seed)
        self._boilerplate = self._vocabulary(600, 2)
        self._templates = [self._language.take(40) for _ in range(_TEMPLATES)]
        self._common_lists = [self._language.take(size) for size in (2, 2, 3, 4, 12, 12, 55, 200)]
        self._domains = []
        for size in _FAMILY_SIZES:
            family = self._vocabulary(1500, 2)
            lists = [family.take(length) for length in (6, 30, 300)]
            for _ in range(size):
                themes = [self._vocabulary(400, 3) for _ in range(_THEMES_PER_DOMAIN)]
                self._domains.append(_Domain(self._vocabulary(3000, 1.3), family, themes, lists))
        self._random.shuffle(self._domains)

    def __iter__(self) -> Iterator[tuple[Source, int]]:
        shares = [1 / rank for rank in range(1, N_DOMAINS + 1)]
        for number in itertools.count():
            [domain] = self._random.choices(range(N_DOMAINS), shares)
            yield self._source(number, self._domains[domain]), domain

    def _vocabulary(self, size: int, flatness: float) -> _Zipf:
        ranks = np.array(self._random.sample(_TOPICAL_RANKS, size))
        return _Zipf(ranks, flatness, 1.45, self._random.getrandbits(32))

    def _source(self, number: int, domain: _Domain) -> Source:
        chance = self._random
        is_thin = chance.random() < 0.5
        own_words = [_spell(4 * chance.randrange(_LANGUAGE_WORDS)) for _ in range(12)]
        pools = domain.own, domain.family, _favouring_first(chance, domain.themes)
        # Some sources keep to their topic, and some hardly mention it.
        on_topic = chance.lognormvariate(0, 0.6)

        def passage(median: float, shares: tuple[float, ...], spread: float = 0.8) -> list[str]:
            length = max(1, median * chance.lognormvariate(0, spread))
            weights = [on_topic * share for share in shares[:3]] + [*shares[3:]]
            counts = [int(length * weight / sum(weights) + chance.random()) for weight in weights]
            words = chance.choices(own_words, k=counts.pop(4))
            for pool, n in zip([*pools, self._boilerplate, self._language], counts, strict=True):
                words += pool.take(n)
            return words

        is_box = chance.random() < (0.15 if is_thin else 0.8)
        fields = passage(3, _SEARCH_BOX, 0.5) if is_box else passage(12, _FIELDS, 0.7)
        title = [own_words[0], *passage(1.5 if is_thin else 6, _NAME, 0.4)]
        n_lists = int(chance.expovariate(1.2 if is_box else 0.22))
        lists = [
            chance.choice([*self._common_lists, *domain.lists])
            if chance.random() < 0.55
            else passage(4, _FIELDS, 1.2)
            for _ in range(n_lists)
        ]
        page = {"title": title, "body": fields, "option": [*itertools.chain(*lists)]}
        if not is_thin:
            length = chance.lognormvariate(0, 0.6)
            page |= {at: passage(length * n, shares, 0.5) for at, (n, shares) in _PAGE.items()}
            page["body"] += fields
            page["margin"] += _favouring_first(chance, self._templates)
        return Source(
            url=f"https://{own_words[0]}.site{number}.example/",
            page={at: _counted(words) for at, words in page.items() if words},
            form=_counted(fields),
            option_lists=[_counted(words) for words in lists if words],
            field_labels=[" ".join(fields[at : at + 2]) for at in range(0, len(fields), 2)][:30],
        )


def _favouring_first(chance: random.Random, choices: list):
    return chance.choices(choices, [1 / rank for rank in range(1, len(choices) + 1)])[0]


def _counted(words: list[str]) -> dict[str, float]:
    counts = Counter(words)
    return dict(counts.most_common(_MOST_WORDS) if len(counts) > _MOST_WORDS else counts)
