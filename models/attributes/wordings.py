"""Groups of fields that ask in much the same words. `grouping.py` finds them."""

from collections import Counter

from msgspec import Struct

from formgrove.models.attributes.profiles import Profile

_TEXTS_ENCODED = 3


class Wording(Struct):
    """Fields that ask in much the same words. Each dictionary counts them."""

    profile: Profile
    """The direction of their mean."""
    sources: list[int]
    digests: dict[int, int]
    labels: dict[str, int]
    """Those that say what they ask for."""
    captions: dict[str, int]
    """What to call those with no such label, such as "Price … to"."""
    names: dict[str, int]
    types: dict[str, int]
    values: dict[str, int]

    @property
    def texts(self) -> dict[str, int]:
        """The labels that give it its meaning."""
        return {text.lower(): n for text, n in Counter(self.labels).most_common(_TEXTS_ENCODED)}


class Wordings(Struct):
    """All those of one domain, the commonest first."""

    wordings: list[Wording] = []
    rare: list[int] = []
    """The digests of the fields whose wordings were past the limit."""
    weights: dict[int, float] = {}
    """For each source, how many it stands for: 0 if it was left out of the sample."""
