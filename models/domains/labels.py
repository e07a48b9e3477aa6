"""A domain's label: the telling words that its sources use to name themselves and their fields."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from formgrove.models.pages.words import split_words

_PARTS = 3
_MOST_SOURCES = 300
# A word in a title names the topic, one in a field's label describes it, and others may do neither.
_IN_NAME, _IN_FIELD, _ELSEWHERE = 1.0, 0.1, 0.01
_PHRASE_SHARE = 0.7
_SHORTEST_ROOT = 4


def choose_label(
    merits: Mapping[str, float], names: Sequence[str], forms: Sequence[Sequence[str]]
) -> str:
    """`merits` says how telling each word is. `names` and `forms` have an entry to a source.

    >>> forms = [["Zip code", "Vehicle"], ["Your zip code"], ["Zip code"]]
    >>> names = ["bestcars.example", "cars sale", "motors"]
    >>> choose_label({"zip": 3, "code": 3, "red": 2, "vehicle": 2, "cars": 1}, names, forms)
    'cars, zip code, vehicle'
    """
    step = 1 + len(names) // _MOST_SOURCES
    names, fields = names[::step], [[*map(split_words, form)] for form in forms[::step]]
    asked = Counter(word for form in fields for word in {w for label in form for w in label})
    named = {word: sum(_names(name, word) for name in names) for word in merits}

    def rank(word: str) -> float:
        use = (_IN_NAME * named[word] + _IN_FIELD * asked[word]) / len(names)
        return -math.sqrt(merits[word]) * (use + _ELSEWHERE)

    parts: list[str] = []
    for word in sorted(merits, key=rank):
        if len(parts) < _PARTS and not _repeats(word, parts):
            phrase = _phrase_of(word, fields, asked[word] + named[word])
            parts.append(word if any(_repeats(w, parts) for w in phrase.split()) else phrase)
    return ", ".join(parts) or "no words"


def _names(name: str, word: str) -> bool:
    """A site's name runs words together, but two letters would be found in any."""
    *title, site = name.split(" ")
    return word in title or (len(word) > 2 and word in site)


def _repeats(word: str, parts: list[str]) -> bool:
    """Stemmers keep "auto" and "automotive" apart, but a label needs only one."""
    pairs = (sorted([word, used], key=len) for used in " ".join(parts).split())
    return any(a == b or (len(a) >= _SHORTEST_ROOT and b.startswith(a)) for a, b in pairs)


def _phrase_of(word: str, fields: list[list[list[str]]], n_uses: int) -> str:
    """Return the pair of words that `word` nearly always stands in, or else the word."""
    pairs: Counter[tuple[str, str]] = Counter()
    for form in fields:
        pairs.update([*dict.fromkeys(p for label in form for p in pairwise(label) if word in p)])
    for pair, n_forms in pairs.most_common(1):
        # Words of scripts without spaces are overlapping pieces, which can't be joined so.
        if n_forms >= max(3, _PHRASE_SHARE * n_uses) and word.upper() != word:
            return " ".join(pair)
    return word
