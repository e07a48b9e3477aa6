"""A stream of sources, read once into a sparse matrix."""

import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from scipy import sparse

from formgrove.models.domains.arrays import Integers, Sparse
from formgrove.models.domains.source import Source
from formgrove.models.domains.vocabulary import Vocabulary
from formgrove.models.domains.weighting import FORM, PAGE, Weighting
from formgrove.models.pages.languages import stemmer_of

_MOST_TERMS = 1 << 17
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Corpus:
    vectors: Sparse
    """One row to a source, of length at most 1."""
    vocabulary: Vocabulary
    field_labels: list[tuple[str, ...]]
    names: Sequence[str] = ()
    """What each source calls itself: its title's words, then its site's name."""


def read_corpus(sources: Iterable[Source], weighting: Weighting) -> Corpus:
    """Keep eight bytes for each distinct term of each source, and not the sources themselves."""
    # A term's id is even in the page space and odd in the form space.
    ids: list[dict[str, int]] = [defaultdict(count(space, 2).__next__) for space in (PAGE, FORM)]
    terms, frequencies, ends = array("i"), array("f"), array("q", [0])
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    field_labels, names = [], []
    for source in sources:
        for space_ids, stems in zip(ids, weighting.term_frequencies(source), strict=True):
            terms.fromlist(list(map(space_ids.__getitem__, stems)))
            frequencies.fromlist(list(stems.values()))
        ends.append(len(terms))
        spellings[source.language].update(
            chain(source.form, *source.page.values(), *source.option_lists)
        )
        field_labels.append(tuple(map(sys.intern, source.field_labels)))
        names.append(_name_of(source))
    if not field_labels:
        raise ValueError("there are no sources to cluster")

    n_ids = 2 * max(1, *map(len, ids))
    counts = sparse.csr_array(
        (np.asarray(frequencies), np.asarray(terms), _narrow(np.asarray(ends))),
        shape=(len(field_labels), n_ids),
    )
    kept, vocabulary = _choose_vocabulary(counts, ids, _commonest_spellings(spellings), weighting)
    return Corpus(_weigh_rows(counts, kept, vocabulary), vocabulary, field_labels, names)


def _name_of(source: Source) -> str:
    """A host's longest part is the site's name. The others are such as "www" and "com"."""
    *affixes, site = sorted(source.host.split("."), key=len)
    return " ".join([*(word for word in source.page.get("title", ()) if word not in affixes), site])


def _choose_vocabulary(
    counts: Sparse, ids: list[dict[str, int]], spelling: dict[str, str], weighting: Weighting
) -> tuple[Integers, Vocabulary]:
    n_sources, n_ids = counts.shape
    n_holders = np.zeros(n_ids, np.intp)
    np.add.at(n_holders, counts.indices, 1)
    kept = np.argsort(-n_holders, kind="stable")[: min(_MOST_TERMS, np.count_nonzero(n_holders))]
    kept = kept[np.lexsort((kept, kept % 2))]
    stems_by_space = [list(space_ids) for space_ids in ids]
    stems = [stems_by_space[term % 2][term // 2] for term in kept.tolist()]
    idf = weighting.inverse_document_frequencies(np.append(n_holders[kept], 1), n_sources)
    words = [spelling.get(stem, "") for stem in stems]
    n_page_terms = int(np.count_nonzero(kept % 2 == PAGE))
    return kept, Vocabulary(weighting, stems, words, n_page_terms, idf[:-1], float(idf[-1]))


def _weigh_rows(counts: Sparse, kept: Integers, vocabulary: Vocabulary) -> Sparse:
    idf = np.full(counts.shape[1], vocabulary.rarest, np.float32)
    idf[kept] = vocabulary.idf
    for start in range(0, counts.shape[0], _ROWS_AT_ONCE):
        ends = counts.indptr[start : start + _ROWS_AT_ONCE + 1]
        block = slice(ends[0], ends[-1])
        terms = counts.indices[block]
        slots = 2 * np.repeat(np.arange(len(ends) - 1), np.diff(ends)) + terms % 2
        counts.data[block] = vocabulary.weighting.weigh(
            counts.data[block], idf[terms], slots, vocabulary.rarest
        )
    return counts[:, kept]


def _commonest_spellings(spellings: dict[str, Counter[str]]) -> dict[str, str]:
    best: dict[str, tuple[int, int, str]] = {}
    for language, words in spellings.items():
        stem_of = stemmer_of(language)
        for word, n in words.items():
            stem, rank = stem_of(word), (-n, len(word), word)
            best[stem] = min(rank, best.get(stem, rank))
    return {stem: word for stem, (_, _, word) in best.items()}


def _narrow(ends: Integers) -> Integers:
    # scipy would otherwise widen every column index to match.
    return ends.astype(np.int32) if ends[-1] < 2**31 else ends
