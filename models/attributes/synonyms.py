"""The last step: wordings that mean the same, and seldom meet, become one attribute."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from formgrove.models.arrays import Floats
from formgrove.models.attributes import tuning
from formgrove.models.attributes.linkage import link
from formgrove.models.attributes.profiles import KEYWORDS, strongest
from formgrove.models.attributes.ranges import names_an_end
from formgrove.models.attributes.schema import Attribute, Schema
from formgrove.models.attributes.similarity import compare_all
from formgrove.models.attributes.wordings import Wording, Wordings
from formgrove.models.forms.concepts import concept_of_label
from formgrove.models.html.words import folded, split_words
from formgrove.models.meaning.vectors import unit, unpack

# In a domain this small, one source's field is an attribute too.
_FEW_SOURCES = 10
_MOST_LABELS = 50
_MOST_VALUES = 20
_MOST_NAME_WORDS = 3


def find_attributes(found: Wordings, meanings: Mapping[str, bytes] | None = None) -> Schema:
    """Return a domain's attributes, the commonest first, with no ids yet.

    `meanings` has what an encoder made of the wordings' `texts`, or of some of them.
    """
    wordings, others = found.wordings, [*found.rare]
    if not wordings:
        return Schema([], others)
    least = tuning.LEAST_WITH_MEANING if meanings else tuning.LEAST_WITHOUT_MEANING
    n_forms = sum(weight > 0 for weight in found.weights.values())
    alike = _similarities(wordings, meanings or {}) * _avoidance(wordings, n_forms)
    attributes = []
    for group in link(alike, [wording.sources for wording in wordings], least):
        attribute = _attribute_of([wordings[at] for at in group])
        if len(attribute.sources) > 1 or n_forms <= _FEW_SOURCES:
            attributes.append(attribute)
        else:
            others += attribute.digests
    attributes.sort(key=lambda attribute: -len(attribute.sources))
    named: Counter[str] = Counter()
    for attribute in attributes:
        named[name := folded(attribute.name)] += 1
        attribute.name += f" ({named[name]})" * (named[name] > 1)
    return Schema(attributes, others)


def _similarities(wordings: Sequence[Wording], meanings: Mapping[str, bytes]) -> Floats:
    alike, factors = compare_all([wording.profile for wording in wordings])
    if meanings:
        vectors = np.zeros((len(wordings), len(next(iter(meanings.values())))), np.float32)
        for vector, wording in zip(vectors, wordings, strict=True):
            for text, count in wording.texts.items():
                if text in meanings:
                    vector += count * unpack([meanings[text]])[0]
        alike += (unit(vectors) @ unit(vectors).T).clip(0) * factors
    return alike


def _avoidance(wordings: Sequence[Wording], n_forms: int) -> Floats:
    """Return a factor for each pair, which grows with how often they would meet by chance.

    `link` merges no pair that does meet often. So this favours two common wordings that avoid each
    other, as synonyms do: a form asks for "Actor" or for "Starring", but not both.
    """
    sizes = np.array([len(wording.sources) for wording in wordings])
    by_chance = np.outer(sizes, sizes) / n_forms
    return np.asarray(1 + tuning.AVOIDANCE_WEIGHT * (1 - np.exp(-by_chance / 2)))


def _attribute_of(group: Sequence[Wording]) -> Attribute:
    labels = _commonest(w.labels for w in group) or _commonest(w.captions for w in group)
    main = group[0].profile
    is_keywords = main.concept == "keywords" or (
        KEYWORDS in strongest(main.words, 1) and not main.concept
    )
    return Attribute(
        id=0,
        name="Keywords" if is_keywords else _name_of(group[0], labels),
        labels=labels[:_MOST_LABELS],
        field_names=_commonest(wording.names for wording in group)[:_MOST_LABELS],
        types=_commonest(wording.types for wording in group),
        values=_commonest(wording.values for wording in group)[:_MOST_VALUES],
        sources=sorted({source for wording in group for source in wording.sources}),
        digests={digest: n for wording in group for digest, n in wording.digests.items()},
        profiles=[wording.profile for wording in group],
    )


def _name_of(commonest: Wording, labels: Sequence[str]) -> str:
    """Name an attribute by its commonest label that says what it is, and by its end of a range."""
    concept, end = commonest.profile.concept, commonest.profile.end
    said = {label: concept_of_label(label) for label in labels}
    brief = {label: c for label, c in said.items() if len(label.split()) <= _MOST_NAME_WORDS}
    fitting = (label for label, c in brief.items() if c.name == concept and c.end in ("", end))
    name = next(fitting, concept.replace("_", " ").capitalize() or next(iter(labels), "Unlabelled"))
    has_end = name in said and (said[name].end or any(map(names_an_end, split_words(name))))
    is_plain = labels and not has_end and "…" not in name
    return name + {"low": " from", "high": " to", "": ""}[end] * bool(is_plain)


def _commonest(counts: Iterable[Mapping[str, int]]) -> list[str]:
    """Return the texts by their total counts. Of those that differ in case, the first stays."""
    totals: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for some in counts:
        for text, count in some.items():
            totals[spellings.setdefault(text.casefold(), text)] += count
    return [text for text, _ in totals.most_common()]
