"""Labels, telling words and typical members, for people to read."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from formgrove.models.domains.arrays import Floats, Integers
from formgrove.models.domains.centroids import members_of
from formgrove.models.domains.corpus import Corpus
from formgrove.models.domains.labels import choose_label
from formgrove.models.domains.results import Domain, Match
from formgrove.models.domains.vocabulary import Vocabulary

# A telling word is at least this many times as common in the domain as outside it.
_LEAST_LIFT = 3
_CANDIDATES = 40
_TERMS = 12
_TYPICAL = 5
_FIELD_LABELS = 8


def describe_domains(corpus: Corpus, labels: Integers, matches: Sequence[Match]) -> list[Domain]:
    vectors = corpus.vectors
    n_sources, n_terms = vectors.shape
    all_holders = np.zeros(n_terms)
    np.add.at(all_holders, vectors.indices, 1.0)
    scores = np.array([match.score for match in matches])
    domains: list[Domain] = []
    for members in members_of(labels):
        rows = vectors[members]
        holders = np.bincount(rows.indices, minlength=n_terms)
        inside = holders / len(members)
        outside = (all_holders - holders) / max(1, n_sources - len(members))
        # A site's name is rare inside the domain, and boilerplate is common outside it.
        telling = (inside - _LEAST_LIFT * outside).clip(1e-6)
        merits = _best_words(corpus.vocabulary, rows.sum(axis=0) * telling)
        forms = [corpus.field_labels[at] for at in members]
        label = choose_label(merits, [corpus.names[at] for at in members], forms)
        domains.append(
            Domain(
                label=_distinct_label(label, {domain.label for domain in domains}),
                terms=list(merits)[:_TERMS],
                typical=members[np.argsort(-scores[members], kind="stable")[:_TYPICAL]].tolist(),
                field_labels=_commonest_labels(forms),
            )
        )
    return domains


def _best_words(vocabulary: Vocabulary, merits: Floats) -> dict[str, float]:
    best = np.argsort(-merits, kind="stable")[: 5 * _CANDIDATES]
    both_spaces: dict[str, float] = {}
    for column in best[merits[best] > 0]:
        if word := vocabulary.words[column]:
            both_spaces[word] = both_spaces.get(word, 0) + merits[column]
    return dict(sorted(both_spaces.items(), key=lambda item: -item[1])[:_CANDIDATES])


def _distinct_label(base: str, taken: set[str]) -> str:
    label, number = base, 1
    while label in taken:
        number += 1
        label = f"{base} ({number})"
    return label


def _commonest_labels(forms: list[tuple[str, ...]]) -> list[str]:
    counts: Counter[str] = Counter()
    for form in forms:
        tidy = dict.fromkeys(label.strip(" :*.…").lower() for label in form)
        counts.update(label for label in tidy if any(map(str.isalpha, label)))
    return [label for label, _ in counts.most_common(_FIELD_LABELS)]
