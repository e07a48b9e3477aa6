"""Labels: the name of the subject that a topic is about, or else its telling words."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

import numpy as np

from formgrove.models.domains.model import DomainModel
from formgrove.models.domains.results import Domain
from formgrove.models.meaning.subjects import read_subjects
from formgrove.models.meaning.vectors import unit, unpack

_PARTS_OF_A_LABEL = 3
_SHORTEST_ROOT = 4
# A broad subject is right for more of a topic's members than a narrow one that is as near.
_BROAD_BONUS = 0.1
# Subtracted from the merit of a crawled word, which may be a brand or a place, and of a narrow
# topic's name that its members don't use.
_DOUBT_PENALTY = 0.3
# In another language, a word with this cosine with the best subject counts as its translation.
_TRANSLATION = 0.4
_LEAST_AS_A_SUBJECT = 0.55
# A broad topic's label lists the subjects that have this share of its sources.
_NAMED_SHARE = 0.14


def label_by_words(topics: Sequence[Domain]) -> None:
    """Label each topic, in place, with its three most telling words."""
    taken: set[str] = set()
    for topic in topics:
        words: list[str] = []
        for word in topic.terms:
            if not any(_share_a_root(word, other) for other in words):
                words.append(word)
        topic.label = _first_free([", ".join(words[:_PARTS_OF_A_LABEL]) or "no words"], taken)


def passages_for_labels(topics: Sequence[Domain]) -> dict[str, list[str]]:
    """Return the names whose meanings `label_by_meaning` needs, with what to encode for each."""
    words = {name: [name] for topic in topics for name in topic.label_options}
    return words | {name: subject.passages for name, subject in read_subjects().items()}


def label_by_meaning(
    topics: Sequence[Domain], model: DomainModel, meanings: Mapping[str, bytes], language: str
) -> None:
    """Label the found topics again, in place, each with the best name that no other has.

    A name is a general subject, or one of the topic's telling words. Its merit is its cosine with
    the topic, and up to half as much again if the members use it. The subjects are in English, so
    in another language the best of them gives way to a word that translates it.
    """
    names = [*passages_for_labels(topics)]
    families = np.array([_family_of(name) for name in names])
    is_word, is_broad = families == "", families == names
    vectors = model.space.centred(unpack([meanings[name] for name in names]))
    directions = np.array([node.direction[model.space.across_languages] for node in model.nodes])
    uses = np.array([[topic.label_options.get(name, 0) for name in names] for topic in topics])
    cosines = unit(directions) @ vectors.T
    merits = cosines * (1 + uses / 2) + _BROAD_BONUS * is_broad
    merits[is_word & (uses == 0)] = -np.inf
    if language == "en":  # A word that is near no subject is most often a name, or boilerplate.
        merits[:, (vectors @ vectors[~is_word].T).max(axis=1) < _LEAST_AS_A_SUBJECT] = -np.inf
    merits -= _DOUBT_PENALTY * is_word

    taken = {t.label for t, node in zip(topics, model.nodes, strict=True) if node.is_declared}
    chosen: dict[int, str] = {}
    for level in "domain", "broad", "narrow":
        peers = [at for at, n in enumerate(model.nodes) if n.level == level and not n.is_declared]
        for at in sorted(peers, key=lambda at: -merits[at].max()):
            own = merits[at].copy()
            if level == "narrow":
                domain = next(above for above in model.path_to(at) if above < model.n_domains)
                own += uses[at] + cosines[domain] / 2 - _DOUBT_PENALTY * (uses[at] == 0)
                own -= is_broad | (~is_word & (families != _family_of(chosen[domain])))
            best = int(own.argmax())
            if language != "en":
                own += np.where(is_word, vectors @ vectors[best] + _DOUBT_PENALTY, _TRANSLATION)
            ranked = [names[n][0].upper() + names[n][1:] for n in np.argsort(-own, kind="stable")]
            children = [topic for topic in topics if topic.parent == at and level == "broad"]
            topics[at].label = _first_free([*_names_over(children), *ranked], taken)
            chosen[at] = names[best]


def _family_of(name: str) -> str:
    return subject.family if (subject := read_subjects().get(name)) else ""


def _names_over(domains: Sequence[Domain]) -> list[str]:
    """Return names that cover these domains: a list of their broad subjects, and one of them."""
    sizes = Counter[str]()
    for domain in sorted(domains, key=lambda domain: -domain.size):
        sizes[_family_of(domain.label) or domain.label] += domain.size
    main = [name for name, size in sizes.most_common() if size >= _NAMED_SHARE * sizes.total()]
    lists = main, [*dict.fromkeys([*main[:1], *(domain.label for domain in domains)])]
    return [
        " & ".join(", ".join(names[:_PARTS_OF_A_LABEL]).rsplit(", ", 1)) for names in lists if names
    ]


def _first_free(names: Iterable[str], taken: set[str]) -> str:
    """Take the first name that is free, or else number the first, as in "cars (2)"."""
    names = [*names]
    free = next((name for name in names if name not in taken), None)
    free = free or next(n for at in count(2) if (n := f"{names[0]} ({at})") not in taken)
    taken.add(free)
    return free


def _share_a_root(word: str, other: str) -> bool:
    shorter, longer = sorted([word, other], key=len)
    return len(shorter) >= _SHORTEST_ROOT and longer.startswith(shorter)
