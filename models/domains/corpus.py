"""A stream of sources, read once into a sparse matrix."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from formgrove.models.domains.arrays import Integers, Sparse
from formgrove.models.domains.source import Source
from formgrove.models.domains.term_counts import TermCounts
from formgrove.models.domains.vocabulary import Vocabulary
from formgrove.models.domains.weighting import PAGE, Weighting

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

    def pages(self, rows: Integers) -> Sparse:
        """Return a copy of these rows' page space, or of their forms if there is no other text."""
        return self.vectors[rows][:, : self.vocabulary.n_page_terms or None]


def read_corpus(sources: Iterable[Source], weighting: Weighting) -> Corpus:
    """Keep eight bytes for each distinct term of each source, and not the sources themselves."""
    terms = TermCounts(weighting)
    field_labels, names = [], []
    for source in sources:
        terms.add(source)
        field_labels.append(tuple(map(sys.intern, source.field_labels)))
        names.append(_name_of(source))
    if not field_labels:
        raise ValueError("there are no sources to cluster")

    counts = terms.matrix()
    kept, vocabulary = _choose_vocabulary(counts, terms, weighting)
    return Corpus(_weigh_rows(counts, kept, vocabulary), vocabulary, field_labels, names)


def _name_of(source: Source) -> str:
    """A host's longest part is the site's name. The others are such as "www" and "com"."""
    *affixes, site = sorted(source.host.split("."), key=len)
    return " ".join([*(word for word in source.page.get("title", ()) if word not in affixes), site])


def _choose_vocabulary(
    counts: Sparse, terms: TermCounts, weighting: Weighting
) -> tuple[Integers, Vocabulary]:
    n_sources, n_ids = counts.shape
    n_holders = np.zeros(n_ids, np.intp)
    np.add.at(n_holders, counts.indices, 1)
    kept = np.argsort(-n_holders, kind="stable")[: min(_MOST_TERMS, np.count_nonzero(n_holders))]
    kept = kept[np.lexsort((kept, kept % 2))]
    stems_by_space = [list(space_ids) for space_ids in terms.ids]
    stems = [stems_by_space[term % 2][term // 2] for term in kept.tolist()]
    idf = weighting.inverse_document_frequencies(np.append(n_holders[kept], 1), n_sources)
    spelling = terms.commonest_spellings(stems)
    words = [spelling[stem] for stem in stems]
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
