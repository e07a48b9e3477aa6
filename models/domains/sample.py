"""Choosing the sources that are clustered, and turning them into vectors."""

import hashlib
import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import msgspec
import numpy as np
import zstandard
from scipy import sparse

from formgrove.models.arrays import Floats, Integers, Sparse
from formgrove.models.domains import tuning
from formgrove.models.domains.results import Examples
from formgrove.models.domains.space import Space
from formgrove.models.domains.vocabulary import Vocabulary
from formgrove.models.domains.weighting import Weighting
from formgrove.models.source import Source

MOST_CLUSTERED = 5000
"""The most sources that are clustered, as all pairs are compared. The rest are assigned later."""
# A site with 50 search forms would otherwise be a domain by itself.
_MOST_OF_A_SITE = 3
_FEWEST_IN_A_DOMAIN = 6
_MOST_EXAMPLES = 64
_QUICKEST = -1


class PackedSources:
    """Sources kept compressed, which takes a tenth of the memory."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._records: list[bytes] = []
        self.ranks: list[bytes] = []
        """A hash of each source's URL, which gives a random order that is the same in every fit."""
        for source in sources:
            self._records.append(pack_source(source))
            self.ranks.append(hashlib.sha256(source.url.encode()).digest()[:8])

    def __len__(self) -> int:
        return len(self._records)

    def __getitem__(self, position: int) -> Source:
        return unpack_source(self._records[position])

    def __iter__(self) -> Iterator[Source]:
        return map(unpack_source, self._records)


def pack_source(source: Source) -> bytes:
    return zstandard.compress(msgspec.msgpack.encode(source), _QUICKEST)


def unpack_source(record: bytes) -> Source:
    return msgspec.msgpack.decode(zstandard.decompress(record), type=Source)


def choose_sample(
    ranks: Sequence[bytes], sites: Sequence[Hashable], domains: Sequence[int | None], fewest: int
) -> list[int]:
    """Return the positions of up to three sources of each site, and of 5,000 in all.

    `domains` has each source's current domain, or None. A domain's share of the sample grows with
    the square root of its size, so that a small one isn't missed. Up to half goes to sources with
    no domain, since any new topic is among them.
    """
    order = sorted(range(len(ranks)), key=ranks.__getitem__)
    turns = _turns([sites[at] for at in order])
    candidates = [at for at, turn in zip(order, turns, strict=True) if turn <= _MOST_OF_A_SITE]
    if len(candidates) < fewest:
        candidates = order
    groups = [domains[at] for at in candidates]
    shares = {domain: math.sqrt(size) for domain, size in Counter(groups).items()}
    shares[None] = sum(share for domain, share in shares.items() if domain is not None) or 1
    waits = [turn / shares[group] for turn, group in zip(_turns(groups), groups, strict=True)]
    chosen = np.argsort(waits, kind="stable")[: max(MOST_CLUSTERED, fewest)]
    return sorted(candidates[at] for at in chosen)


def _turns(groups: Iterable[Hashable]) -> Iterator[int]:
    """Number the members of each group from 1."""
    seen: Counter[Hashable] = Counter()
    for group in groups:
        seen[group] += 1
        yield seen[group]


@dataclass(frozen=True)
class Sample:
    """The sources that are clustered, with a row of each matrix for each."""

    positions: list[int]
    sources: list[Source]
    sites: Integers
    terms: Sparse
    space: Space
    vectors: Floats
    word_vectors: Floats
    """The vectors from words alone, as if no source had been encoded."""

    @classmethod
    def of(
        cls,
        everything: PackedSources,
        positions: list[int],
        sites: Sequence[Hashable],
        weighting: Weighting,
    ) -> Self:
        sources = [everything[at] for at in positions]
        numbers: dict[Hashable, int] = {}
        own_sites = [numbers.setdefault(sites[at], len(numbers)) for at in positions]
        if len(numbers) == 1:  # There are no others to compare the site with.
            own_sites = [*range(len(sources))]
        vocabulary = Vocabulary.of(sources, own_sites, weighting)
        rows = [*map(vocabulary.vector, sources)]
        columns, weights = (np.concatenate(part) for part in zip(*rows, strict=True))
        ends = np.cumsum([0, *(len(row) for row, _ in rows)])
        terms = sparse.csr_array((weights, columns, ends), (len(rows), len(vocabulary.stems)))
        space = Space.of(vocabulary, terms, sources)
        words = [*zip(terms @ (space.directions * space.lengths[:, None]), sources, strict=True)]
        vectors = np.array([space.joined(row, s.language, s.meaning) for row, s in words])
        word_vectors = np.array([space.joined(row, s.language, b"") for row, s in words])
        return cls(positions, sources, np.array(own_sites), terms, space, vectors, word_vectors)

    @property
    def n_neighbours(self) -> int:
        """How many neighbours a source is averaged with: 3 among 27 sites, and 10 among 1,000."""
        return round(math.pow(self.sites.max() + 1, tuning.NEIGHBOURS_POWER))

    @property
    def smallest_domain(self) -> int:
        """The fewest sites in a domain: `n_neighbours` up to 6, or half of it if that is more."""
        return max(round(self.n_neighbours / 2), min(self.n_neighbours, _FEWEST_IN_A_DOMAIN))

    def examples(self, rows: Integers) -> Examples:
        """Take an even spread of those of these rows that have a meaning."""
        encoded = [row for row in rows if self.sources[row].meaning]
        spread = encoded[:: 1 + len(encoded) // _MOST_EXAMPLES]
        meanings = [self.sources[row].meaning for row in spread]
        return Examples([self.positions[row] for row in spread], meanings)

    def rows_of(self, positions: Collection[int]) -> Integers:
        """Return the rows of those of these sources that are in the sample."""
        return np.flatnonzero(np.isin(self.positions, [*positions]))
