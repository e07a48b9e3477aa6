"""A domain's attributes, and telling which of them each field of a form is."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from formgrove.models.attributes import tuning
from formgrove.models.attributes.profiles import Profile, asked_fields, profiles_of
from formgrove.models.attributes.similarity import ProfileIndex
from formgrove.models.forms.concepts import concept_of
from formgrove.models.forms.field import Field
from formgrove.models.html.words import folded
from formgrove.models.lineage import carry_ids
from formgrove.models.pages.languages import stemmer_of


class Attribute(Struct):
    """What fields of different sources have in common. Lists of text have the commonest first."""

    id: int
    name: str
    labels: list[str]
    field_names: list[str]
    types: list[str]
    values: list[str]
    sources: list[int]
    """Of the sample that it was found in."""
    digests: dict[int, int]
    """How many fields had each profile."""
    profiles: list[Profile]
    """The mean of each of its wordings."""


class Schema(Struct, dict=True):
    """The attributes of one domain, the commonest first."""

    attributes: list[Attribute] = []
    others: list[int] = []
    """The digests of the fields that were found to be none of them."""

    def match(self, fields: Sequence[Field], language: str) -> dict[int, Attribute]:
        """Return the attribute of each field that has one, by position. No two have the same.

        A field like one of the sample has that one's attribute. Any other has the nearest by words
        and options, so no encoder is needed.
        """
        asked = asked_fields(fields) if self.attributes else {}
        offers = [
            (-score, at, attribute)
            for at, profile in zip(asked, profiles_of([*asked.values()], language), strict=True)
            for score, attribute in self._candidates(profile)
        ]
        matched: dict[int, int] = {}
        for _, at, attribute in sorted(offers):
            if at not in matched and attribute not in matched.values():
                matched[at] = attribute
        return {at: self.attributes[attribute] for at, attribute in matched.items()}

    def find(self, key: str) -> Attribute | None:
        """Return the attribute with this id, name, label, field name or concept, in that order.

        Case, accents, punctuation and English endings don't count. Part of a name will do, if only
        one name has it.
        """
        words = _words_of(key)
        tests: list[Callable[[Attribute], bool]] = [
            lambda attribute: key == str(attribute.id),
            lambda attribute: folded(key) == folded(attribute.name),
            lambda attribute: words == _words_of(attribute.name),
            lambda attribute: words in map(_words_of, attribute.labels),
            lambda attribute: words in map(_words_of, attribute.field_names),
            lambda attribute: (
                (attribute.profiles[0].concept or None, attribute.profiles[0].end)
                == concept_of(Field(key, "text"))[::2]
            ),
        ]
        for test in tests[: 2 if key.isdecimal() or not words else None]:
            if found := next(filter(test, self.attributes), None):
                return found
        holders = [a for a in self.attributes if set(words) <= set(_words_of(a.name))]
        return holders[0] if len(holders) == 1 and words and not key.isdecimal() else None

    def ids_from(self, old: "Schema") -> list[int | None]:
        """Return, for each attribute, the id of the one of `old` that it carries on, if any."""
        carried = carry_ids(
            ([old.attributes[was].id], [at])
            for at, attribute in enumerate(self.attributes)
            for digest, count in attribute.digests.items()
            if (was := old._known.get(digest)) is not None
            for _ in range(count)
        )
        return [carried.get(at) for at in range(len(self.attributes))]

    def _candidates(self, profile: Profile) -> Iterator[tuple[float, int]]:
        """Yield scores with attributes' positions. A known field outranks any unknown one."""
        if (digest := profile.digest) not in self._known:
            similarities = self._index.similarities(profile)
            for at in np.flatnonzero(similarities >= tuning.LEAST_SIMILARITY):
                yield float(similarities[at]), self._owners[at]
        elif (known := self._known[digest]) is not None:
            yield 1 + self.attributes[known].digests[digest], known

    @cached_property
    def _known(self) -> dict[int, int | None]:
        known = {digest: at for at, a in enumerate(self.attributes) for digest in a.digests}
        return {**dict.fromkeys(self.others), **known}

    @cached_property
    def _index(self) -> ProfileIndex:
        return ProfileIndex([profile for a in self.attributes for profile in a.profiles])

    @cached_property
    def _owners(self) -> list[int]:
        return [at for at, attribute in enumerate(self.attributes) for _ in attribute.profiles]


def _words_of(text: str) -> list[str]:
    return [*map(stemmer_of("en", cached=False), re.findall(r"[^\W_]+", folded(text)))]
