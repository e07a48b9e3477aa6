"""Describing each topic for people: its distinctive words, typical members and common fields."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from formgrove.models.arrays import Floats, Integers
from formgrove.models.domains.labels import label_by_words
from formgrove.models.domains.model import DomainModel
from formgrove.models.domains.results import Domain, Match
from formgrove.models.domains.sample import Sample
from formgrove.models.forms.concepts import concept_of_label, mentions_keywords
from formgrove.models.meaning.subjects import read_subjects
from formgrove.models.source import Source

_TERMS = 12
_TYPICAL = 5
_FIELD_LABELS = 8
_LEAST_USE = 0.05
# A telling word is at least this many times as common in a topic as around it.
_TELLING_LIFT = 3


def describe_topics(
    sample: Sample, model: DomainModel, matches: Sequence[Match], language: str
) -> list[Domain]:
    """Describe each topic in `language` if two members use it, or else in their commonest."""
    languages = np.array([source.language for source in sample.sources])
    is_member = np.zeros((len(model.nodes), len(languages)), bool)
    for row, position in enumerate(sample.positions):
        match = matches[position]
        is_member[[*match.topics, *model.path_to(match.found)], row] = True
    sizes = Counter(topic for match in matches for topic in match.topics)
    topics = []

    @cache
    def columns_of(name: str) -> list[int]:
        wording = subject.wording if (subject := read_subjects().get(name)) else name
        return sample.space.vocabulary.columns_of(Source.of_topic(wording).form, language) or [-1]

    for at, node in enumerate(model.nodes):
        members = np.flatnonzero(is_member[at])
        counts = Counter(languages[members].tolist())
        chosen = language if counts[language] >= 2 or not counts else counts.most_common(1)[0][0]
        # Sources of other languages would make any word of this one look telling.
        speaks = languages == chosen
        around = is_member[node.parent] if node.level == "narrow" else True
        speakers = np.flatnonzero(is_member[at] & speaks)
        inside = _shares_using(sample, speakers)
        outside = _shares_using(sample, np.flatnonzero(around & ~is_member[at] & speaks))
        terms = _telling_words(sample, speakers, inside - _TELLING_LIFT * outside)
        names = [*terms, *read_subjects()] if chosen == language else []
        lifts = np.append(inside - outside, 0)
        uses = {name: float(lifts[columns_of(name)].mean()) for name in names}
        nearest = np.argsort(-(sample.vectors[members] @ node.direction), kind="stable")
        topic = Domain(
            label="",
            terms=terms,
            typical=[sample.positions[row] for row in members[nearest[:_TYPICAL]]],
            field_labels=_commonest_labels([sample.sources[r].field_labels for r in speakers]),
            size=sizes[at],
            level=node.level,
            parent=node.parent,
            label_options={name: round(use, 3) for name, use in uses.items() if use > _LEAST_USE},
        )
        topics.append(topic)
    label_by_words(topics)
    return topics


def _shares_using(sample: Sample, rows: Integers) -> Floats:
    """Return the share of these sources that use each term, shrunk towards 0 when they are few."""
    users = np.bincount(sample.terms[rows].indices, minlength=sample.terms.shape[1])
    return users / (len(rows) + 1)


def _telling_words(sample: Sample, members: Integers, telling: Floats) -> list[str]:
    """Return the words that set the members apart, given how telling each term's presence is."""
    merits = sample.terms[members].sum(axis=0) * telling.clip(1e-6)
    best = np.argsort(-merits, kind="stable")[: 10 * _TERMS]
    both_spaces: Counter[str] = Counter()
    for column in best[merits[best] > 0]:
        both_spaces[sample.space.vocabulary.words[column]] += merits[column]
    return [word for word, _ in both_spaces.most_common() if word][:_TERMS]


def _commonest_labels(forms: list[list[str]]) -> list[str]:
    counts: Counter[str] = Counter()
    for form in forms:
        tidy = dict.fromkeys(label.strip(" :*.…").lower() for label in form)
        counts.update(label for label in tidy if any(map(str.isalpha, label)))
    distinct: dict[object, str] = {}
    for label, count in counts.most_common(10 * _FIELD_LABELS):
        concept = concept_of_label(label)
        if count > 1:  # "Search for" and "Suche" are one field.
            asks_for = mentions_keywords(label) or (concept if concept.name else label)
            distinct.setdefault(asks_for, label)
    return [*distinct.values()][:_FIELD_LABELS]
