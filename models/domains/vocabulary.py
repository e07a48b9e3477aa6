"""The terms that a model knows, and one source's vector over them.

A term is a stem in one of two spaces, the page's or the form's. scikit-learn's vectorizers neither
weigh a word by where it stands, nor stem by each source's language.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Self

import numpy as np

from formgrove.models.arrays import Floats, Integers
from formgrove.models.domains.weighting import Passage, Weighting
from formgrove.models.pages.languages import stemmer_of
from formgrove.models.source import Source

_MOST_TERMS = 40_000
_REMEMBERED_WORDS = 250_000
_PAGE, _FORM = 0, 1


class _Lexicon(dict[str, int]):
    """The number of each word's term, in one language and space. A word is stemmed only once."""

    def __init__(self, language: str, number_of: Callable[[str], int]) -> None:
        self._stem_of = stemmer_of(language, cached=False)
        self._number_of = number_of

    def __missing__(self, word: str) -> int:
        if len(self) > _REMEMBERED_WORDS:
            self.clear()
        number = self[word] = self._number_of(self._stem_of(word))
        return number

    def frequencies(self, passages: Sequence[Passage]) -> tuple[Integers, Floats]:
        """Return the distinct terms of these passages, and location × term frequency."""
        numbers = chain(*(map(self.__getitem__, words) for words, _ in passages))
        terms, slots = np.unique(np.fromiter(numbers, np.intp), return_inverse=True)
        counts = np.fromiter(chain(*(words.values() for words, _ in passages)), float)
        counts *= np.repeat([weight for _, weight in passages], [len(w) for w, _ in passages] or 0)
        return terms, np.bincount(slots, counts).astype(np.float32)


@dataclass(eq=False)
class Vocabulary:
    """A column for each term. The page space's columns come first."""

    weighting: Weighting
    stems: list[str]
    words: list[str]
    """The commonest spelling of each stem."""
    n_page_terms: int
    idf: Floats
    """Each term's IDF, followed by the IDF of any word outside the vocabulary."""

    def __post_init__(self) -> None:
        columns = [(stem, at) for at, stem in enumerate(self.stems)]
        self._columns = dict(columns[: self.n_page_terms]), dict(columns[self.n_page_terms :])
        self._lexicons: dict[tuple[str, int], _Lexicon] = {}

    @classmethod
    def of(cls, sources: Sequence[Source], sites: Sequence[Hashable], weighting: Weighting) -> Self:
        """Build the vocabulary from the most widely used terms. A term needs two sites."""
        uses: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
        # The page's terms get even numbers, and the form's odd ones.
        numbers = [defaultdict[str, int](count(at, 2).__next__) for at in (_PAGE, _FORM)]
        lexicons: dict[tuple[str, int], _Lexicon] = {}
        terms_of_site: dict[Hashable, set[int]] = defaultdict(set)
        for site, source in zip(sites, sources, strict=True):
            for space, passages in enumerate(weighting.passages(source)):
                if (key := (source.language, space)) not in lexicons:
                    lexicons[key] = _Lexicon(source.language, numbers[space].__getitem__)
                words = [*chain(*(words for words, _ in passages))]
                uses[key].update(words)
                terms_of_site[site].update(map(lexicons[key].__getitem__, words))
        users = np.bincount(np.fromiter(chain(*terms_of_site.values()), np.intp))
        commonest = np.argsort(-users, kind="stable")[:_MOST_TERMS]
        kept = sorted(commonest[users[commonest] > 1].tolist(), key=lambda term: (term % 2, term))
        spellings: dict[int, tuple[int, int, str]] = dict.fromkeys(kept, (0, 0, ""))
        for key, counts in uses.items():
            for word, n_uses in counts.items():
                if (term := lexicons[key][word]) in spellings:
                    spellings[term] = max(spellings[term], (n_uses, -len(word), word))
        stems = {term: stem for space in numbers for stem, term in space.items()}
        in_page = {stems[term]: spellings[term][2] for term in kept if term % 2 == _PAGE}
        words = [in_page.get(stems[term], spellings[term][2]) for term in kept]
        idf = weighting.inverse_document_frequencies(np.append(users[kept], 1), len(terms_of_site))
        return cls(weighting, [stems[term] for term in kept], words, len(in_page), idf)

    def columns_of(self, words: Iterable[str], language: str) -> list[int]:
        """Return each word's column in the page space, or else in the form's, or else -1."""
        in_page, in_form = self._columns
        return [in_page.get(s, in_form.get(s, -1)) for s in map(stemmer_of(language), words)]

    def vector(self, source: Source) -> tuple[Integers, Floats]:
        """Return the columns and weights of a source's known terms, normalised over all terms."""
        page, form = (
            self._lexicon(source.language, space).frequencies(passages)
            for space, passages in enumerate(self.weighting.passages(source))
        )
        columns, frequencies = np.append(page[0], form[0]).clip(-1), np.append(page[1], form[1])
        weights = self.weighting.weigh(frequencies, self.idf[columns], len(page[0]), self.idf[-1])
        return columns[columns >= 0], weights[columns >= 0]

    def _lexicon(self, language: str, space: int) -> _Lexicon:
        def number_of(stem: str) -> int:
            """Return a stem's column. An unknown stem adds to the norm, so gets a negative id."""
            return self._columns[space].get(stem, -1 - zlib.crc32(stem.encode(errors="replace")))

        if (language, space) not in self._lexicons:
            self._lexicons[language, space] = _Lexicon(language, number_of)
        return self._lexicons[language, space]
