"""A stream of sources, read once into a sparse matrix."""

import sys
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from formgrove.models.arrays import Integers, Sparse
from formgrove.models.domains.vectors.meaning_space import add_meaning
from formgrove.models.domains.vectors.term_counts import TermCounts
from formgrove.models.domains.vectors.vocabulary import Vocabulary
from formgrove.models.domains.vectors.voters import choose_voters
from formgrove.models.domains.vectors.weighting import PAGE, Weighting
from formgrove.models.meaning.vectors import unpack
from formgrove.models.source import Source

_MOST_TERMS = 1 << 17
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Corpus:
    """The sources of one fit as vectors, with the text that is needed to label their domains."""

    vectors: Sparse
    """One row to a source, of length at most 1."""
    vocabulary: Vocabulary
    field_labels: list[tuple[str, ...]]
    names: Sequence[str] = ()
    """What each source calls itself: its title's words, then its site's name."""
    languages: Sequence[str] = ()
    meanings: Sequence[bytes] = ()
    """Empty unless every source has one."""
    voters: Integers = field(default_factory=lambda: np.empty(0, int))
    """The rows that the terms' weights were learnt from."""

    def take(self, rows: Integers) -> "Corpus":
        """Return a corpus of these rows, which are in order, over the same vocabulary."""
        if len(rows) == self.vectors.shape[0]:
            return self
        positions = rows.tolist()
        return Corpus(
            self.vectors[rows],
            self.vocabulary,
            [self.field_labels[at] for at in positions],
            [self.names[at] for at in positions],
            [self.languages[at] for at in positions],
            [self.meanings[at] for at in positions] if self.meanings else (),
        )

    def words(self, rows: Integers) -> Sparse:
        """Return these rows without their meaning."""
        return self.vectors[rows][:, : len(self.vocabulary.stems)]

    def pages(self, rows: Integers) -> Sparse:
        """Return a copy of these rows' page space, or of their forms if there is no other text."""
        return self.vectors[rows][:, : self.vocabulary.n_page_terms or None]


def read_corpus(
    sources: Iterable[Source], weighting: Weighting, sites: Sequence[Hashable] = ()
) -> Corpus:
    """Read sources into vectors. This keeps eight bytes for each distinct term of each source.

    With `sites`, which has each source's, weights are learnt from a few sources of each.
    """
    terms = TermCounts(weighting)
    field_labels, names, languages, meanings = [], [], [], []
    for source in sources:
        terms.add(source)
        field_labels.append(tuple(map(sys.intern, source.field_labels)))
        names.append(_name_of(source))
        languages.append(sys.intern(source.language))
        meanings.append(source.meaning)
    if not field_labels:
        raise ValueError("there are no sources to cluster")
    if len(sites) not in (0, len(names)):
        raise ValueError(f"sites has {len(sites)} entries for {len(names)} sources")

    counts = terms.matrix()
    voters = choose_voters(counts, sites) if sites else np.arange(len(names))
    kept, vocabulary = _choose_vocabulary(counts[voters] if sites else counts, terms, weighting)
    vectors = _weigh_rows(counts, kept, vocabulary)
    if weighting.paper or not all(meanings):
        meanings = []
    elif len(set(map(len, meanings))) > 1:
        raise ValueError("the sources' meanings are from different encoders")
    else:
        vectors = add_meaning(vectors, unpack(meanings), voters, vocabulary)
    return Corpus(vectors, vocabulary, field_labels, names, languages, meanings, voters)


def _name_of(source: Source) -> str:
    """Return the words of a source's title, then its site's name: the host's longest part."""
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
