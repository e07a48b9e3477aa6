"""Labels, telling words and typical members, for people to read."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from formgrove.models.arrays import Floats, Integers
from formgrove.models.domains import tuning
from formgrove.models.domains.descriptions.labels import (
    choose_label,
    distinct,
    label_options,
    labels_by_meaning,
)
from formgrove.models.domains.model import DomainModel
from formgrove.models.domains.results import Domain, Match
from formgrove.models.domains.vectors.centroids import members_of
from formgrove.models.domains.vectors.corpus import Corpus
from formgrove.models.domains.vectors.vocabulary import Vocabulary

_TERMS = 12
_TYPICAL = 5
_FIELD_LABELS = 8


def describe_domains(
    corpus: Corpus, labels: Integers, matches: Sequence[Match], language: str
) -> list[Domain]:
    """Describe each domain in `language` if enough members use it, or else in their commonest."""
    languages = np.array(corpus.languages)
    scores = np.array([match.score for match in matches])

    @cache
    def users_of(language: str) -> tuple[Floats, int]:
        """Count the sources of a language, and those of them that use each term."""
        rows = corpus.words(np.flatnonzero(languages == language))
        return np.bincount(rows.indices, minlength=rows.shape[1]).astype(float), rows.shape[0]

    domains: list[Domain] = []
    for members in members_of(labels):
        chosen = _language_for(languages[members].tolist(), language)
        speakers = members[languages[members] == chosen]
        # Sources of other languages would make any word of this one look telling.
        merits, common = _telling_words(corpus, speakers, *users_of(chosen))
        forms = [corpus.field_labels[at] for at in speakers]
        # Meaning can tell a common word that names the topic from boilerplate.
        words = common | merits if corpus.meanings else merits
        options = label_options(words, [corpus.names[at] for at in speakers], forms)
        domains.append(
            Domain(
                label=choose_label(options),
                terms=list(merits)[:_TERMS],
                typical=members[np.argsort(-scores[members], kind="stable")[:_TYPICAL]].tolist(),
                field_labels=_commonest_labels(forms),
                label_options=options,
            )
        )
    for domain, label in zip(domains, distinct([d.label for d in domains]), strict=True):
        domain.label = label
    return domains


def relabel_by_meaning(
    domains: Sequence[Domain], model: DomainModel, encode: Callable[[Sequence[str]], bytes]
) -> None:
    """Label the domains again, in place, with the words that are nearest to their meaning."""
    options = [domain.label_options for domain in domains]
    words = {option.word for choices in options for option in choices}
    labels = labels_by_meaning(model, options, {word: encode([word]) for word in words})
    for domain, label in zip(domains, labels, strict=True):
        domain.label = label


def _language_for(languages: list[str], wanted: str) -> str:
    counts = Counter(languages)
    [(commonest, most)] = counts.most_common(1)
    return wanted if counts[wanted] >= min(most, tuning.FEWEST_IN_LABEL_LANGUAGE) else commonest


def _telling_words(
    corpus: Corpus, members: Integers, all_users: Floats, n_sources: int
) -> tuple[dict[str, float], dict[str, float]]:
    """Return the words that set the members apart, and those that most of them use, with merits.

    A site's name is rare inside the domain, and boilerplate is common outside it.
    """
    rows = corpus.words(members)
    users = np.bincount(rows.indices, minlength=rows.shape[1])
    outside = (all_users - users) / max(1, n_sources - len(members))
    telling = (users / len(members) - tuning.TELLING_WORD_LIFT * outside).clip(1e-6)
    merits = _best_words(corpus.vocabulary, rows.sum(axis=0) * telling)
    common = [*_best_words(corpus.vocabulary, users.astype(float))][
        : tuning.COMMON_LABEL_CANDIDATES
    ]
    return merits, dict.fromkeys(common, min(merits.values(), default=0))


def _best_words(vocabulary: Vocabulary, merits: Floats) -> dict[str, float]:
    best = np.argsort(-merits, kind="stable")[: 5 * tuning.TELLING_LABEL_CANDIDATES]
    both_spaces: dict[str, float] = {}
    for column in best[merits[best] > 0]:
        if word := vocabulary.words[column]:
            both_spaces[word] = both_spaces.get(word, 0) + merits[column]
    return dict(
        sorted(both_spaces.items(), key=lambda item: -item[1])[: tuning.TELLING_LABEL_CANDIDATES]
    )


def _commonest_labels(forms: list[tuple[str, ...]]) -> list[str]:
    counts: Counter[str] = Counter()
    for form in forms:
        tidy = dict.fromkeys(label.strip(" :*.…").lower() for label in form)
        counts.update(label for label in tidy if any(map(str.isalpha, label)))
    return [label for label, count in counts.most_common(_FIELD_LABELS) if count > 1]
