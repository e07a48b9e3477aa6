"""Term frequencies for a stream of sources, with one look-up for each word.

scikit-learn's vectorizers don't weigh a word by where it stands, nor stem by each source's
language.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from itertools import count

import numpy as np
from scipy import sparse

from formgrove.models.arrays import Integers, Sparse
from formgrove.models.domains.vectors.weighting import FORM, PAGE, Weighting
from formgrove.models.pages.languages import stemmer_of
from formgrove.models.source import Source, Words

_WORDS_AT_ONCE = 1 << 20


class _Lexicon(dict[str, int]):
    """Numbers each word when it is first asked for."""

    def __init__(self, add_word: Callable[[str], int]) -> None:
        self._add_word = add_word

    def __missing__(self, word: str) -> int:
        number = self[word] = self._add_word(word)
        return number


class TermCounts:
    """Build the sources × terms matrix of weighted counts.

    A term is a stem in a space. Its id is even in the page space and odd in the form space.
    """

    def __init__(self, weighting: Weighting) -> None:
        self.ids: list[dict[str, int]] = [defaultdict(count(at, 2).__next__) for at in (PAGE, FORM)]
        self._weighting = weighting
        self._lexicons: dict[str, list[_Lexicon]] = {}
        self._fragments = self._new_lexicon(PAGE, None)
        # By word number:
        self._spellings: list[str] = []
        self._terms_of_words = array("i")
        self._uses: Integers = np.zeros(0, int)
        # The words not yet added up, their passages, and where each source's words end:
        self._words: list[int] = []
        self._counts: list[float] = []
        self._passages: list[tuple[int, float]] = []
        self._word_ends = [0]
        # The matrix so far:
        self._terms, self._frequencies, self._ends = array("i"), array("f"), array("q", [0])

    def add(self, source: Source) -> None:
        if source.language not in self._lexicons:
            stem_of = stemmer_of(source.language, cached=False)
            lexicons = [self._new_lexicon(space, stem_of) for space in (PAGE, FORM)]
            self._lexicons[source.language] = lexicons
        page_words, form_words = self._lexicons[source.language]
        page, fragments, form = self._weighting.passages(source)
        for words, weight in page:
            self._add_passage(page_words, words, weight)
        self._add_passage(self._fragments, fragments, 1)
        for words, weight in form:
            self._add_passage(form_words, words, weight)
        self._word_ends.append(len(self._words))
        if len(self._words) >= _WORDS_AT_ONCE:
            self._add_up()

    def matrix(self) -> Sparse:
        """Return a row for each source and a column for each id. No more can be added."""
        self._add_up()
        self._lexicons.clear()
        # scipy would otherwise widen every column index to match.
        ends = np.asarray(self._ends, np.int32 if self._ends[-1] < 2**31 else np.int64)
        parts = np.asarray(self._frequencies), np.asarray(self._terms), ends
        return sparse.csr_array(parts, shape=(len(ends) - 1, self._n_ids))

    def commonest_spellings(self, stems: Collection[str]) -> dict[str, str]:
        """Return each stem's commonest spelling, or "" for a piece of a site's name.

        Call it after `matrix`.
        """
        stem_of = {ids[stem]: stem for ids in self.ids for stem in stems if stem in ids}
        uses: dict[str, Counter[str]] = defaultdict(Counter)
        for word in np.flatnonzero(np.isin(self._terms_of_words, [*stem_of])).tolist():
            uses[stem_of[self._terms_of_words[word]]][self._spellings[word]] += self._uses[word]
        return {
            stem: min((-n, len(word), word) for word, n in words.items())[2]
            for stem, words in uses.items()
        }

    @property
    def _n_ids(self) -> int:
        return 2 * max(1, *map(len, self.ids))

    def _new_lexicon(self, space: int, stem_of: Callable[[str], str] | None) -> _Lexicon:
        def add_word(word: str) -> int:
            self._terms_of_words.append(self.ids[space][stem_of(word) if stem_of else word])
            self._spellings.append(word if stem_of else "")
            return len(self._spellings) - 1

        return _Lexicon(add_word)

    def _add_passage(self, lexicon: _Lexicon, words: Words, weight: float) -> None:
        self._words += map(lexicon.__getitem__, words)
        self._counts += words.values()
        self._passages.append((len(words), weight))

    def _add_up(self) -> None:
        words = np.array(self._words, np.int32)
        lengths, weights = np.reshape(self._passages, (-1, 2)).T
        frequencies = np.array(self._counts, float) * np.repeat(weights, lengths.astype(int))
        block = sparse.csr_array(
            (frequencies, np.asarray(self._terms_of_words)[words], self._word_ends),
            shape=(len(self._word_ends) - 1, self._n_ids),
        )
        block.sum_duplicates()
        self._ends.fromlist((block.indptr[1:].astype(int) + len(self._terms)).tolist())
        self._terms.frombytes(block.indices.astype(np.int32).tobytes())
        self._frequencies.frombytes(block.data.astype(np.float32).tobytes())
        uses = np.bincount(words, minlength=len(self._spellings))
        uses[: len(self._uses)] += self._uses
        self._uses = uses
        self._words, self._counts, self._passages, self._word_ends = [], [], [], [0]
