"""Splitting text into words, in any script.

>>> split_words("Cheap flights, 2 adults: 航空券")
['cheap', 'flights', 'adults', '航空', '空券']
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import filterfalse
from typing import Literal, TypeAlias

from formgrove.models.native import compiled_if_built

WordCounts: TypeAlias = dict[str, int]
Location: TypeAlias = Literal["title", "summary", "heading", "body", "link", "margin", "option"]
"""Where text stands. `margin` is menus, headers, footers and consent banners."""

LONGEST_WORD = 30
_ASCII_LETTERS_ONLY = bytes(
    ord(chr(code).lower()) if code < 128 and chr(code).isalpha() else 32 if code < 128 else code
    for code in range(256)
)
_HAN = "\u3400-\u9fff"
_THAI_AND_LAO = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd"
_KANA = "\u3040-\u30ff"
_UNSPACED = re.compile(f"[{_HAN}{_THAI_AND_LAO}{_KANA}]")
# Python's \w leaves out the vowel signs of Indic scripts.
_WORD = re.compile(
    rf"([{_HAN}]+|[{_THAI_AND_LAO}]+)"
    rf"|([\u30a1-\u30fa\u30fc]+|(?:[^\W\d_{_HAN}{_THAI_AND_LAO}{_KANA}]|[\u0900-\u0963\u0971-\u0dff])+)"
)
# Soft hyphens, accents, Hebrew and Arabic vowel points, and the selectors of an emoji's style.
_OPTIONAL_MARKS = re.compile(
    "[\xad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u0655\ufe00-\ufe0f]"
)
# Unicode does not take these for a letter with a mark.
_PLAIN_LETTERS = str.maketrans("đħıłø", "dhilo")
# Taking these out first spares most English text the slow path.
_COMMON_PUNCTUATION = re.compile("[©«·»–—\u2018-\u2026]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def split_words(text: str) -> list[str]:
    """Return the words of `text` in lower case and in order.

    Scripts without spaces give overlapping pairs of characters.
    """
    runs = _runs(text)
    if text.isascii():
        return [run for run in runs if 1 < len(run) <= LONGEST_WORD]
    return [word for run in runs for word in _words_in(_lowered(run))]


@compiled_if_built
def count_words(text: str) -> WordCounts:
    """Count what `split_words` returns."""
    runs = Counter(_runs(text))
    if text.isascii():
        return {run: n for run, n in runs.items() if 1 < len(run) <= LONGEST_WORD}
    others = iter(words_of_runs([*filterfalse(str.isascii, runs)]))
    counts: WordCounts = {}
    for run, count in runs.items():
        if not run.isascii():
            for word in next(others):
                counts[word] = counts.get(word, 0) + count
        elif 1 < len(run) <= LONGEST_WORD:
            counts[run] = counts.get(run, 0) + count
    return counts


def words_of_runs(runs: list[str]) -> list[list[str]]:
    """Return the words in each run of characters. One call lowers them all, to save time."""
    folded = _lowered("\n".join(runs))
    is_spaced = not _UNSPACED.search(folded)
    return [
        [run] if is_spaced and run.isalpha() and 1 < len(run) <= LONGEST_WORD else _words_in(run)
        for run in folded.split("\n")
    ]


def join_words(words: Iterable[str]) -> str:
    """Make a text of what `split_words` returned. Overlapping pairs become one run again.

    >>> join_words(["cheap", "航空", "空券"])
    'cheap 航空券'
    """
    text = ""
    for word in words:
        text += word[1:] if text.endswith(word[0]) and _UNSPACED.match(word) else f" {word}"
    return text.lstrip()


def split_identifier(identifier: str) -> list[str]:
    """Return the words of a name such as `departureCity_1`."""
    return split_words(identifier if identifier.islower() else _CAMEL_HUMP.sub(" ", identifier))


def one_line(text: str, limit: int = 200) -> str:
    """Collapse white space and cut to `limit` characters."""
    return " ".join(text.split(None, limit))[:limit]


def folded(text: str) -> str:
    """Drop case, width and the marks that people leave out when they type.

    >>> folded("Straße in Łódź")
    'strasse in lodz'
    """
    if text.isascii():
        return text.lower()
    letters = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", letters).translate(_PLAIN_LETTERS)


def _runs(text: str) -> list[str]:
    if not text.isascii():
        text = _COMMON_PUNCTUATION.sub(" ", text)
    return text.encode(errors="replace").translate(_ASCII_LETTERS_ONLY).decode().split()


def _lowered(text: str) -> str:
    """Unlike `folded`, this keeps the accents that are part of a letter, as stemmers need them."""
    return _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKC", text).lower())


def _words_in(run: str) -> list[str]:
    words = []
    for unspaced, word in _WORD.findall(run):
        if unspaced:
            words += [unspaced[at : at + 2] for at in range(max(1, len(unspaced) - 1))]
        elif 1 < len(word) <= LONGEST_WORD:
            words.append(word)
    return words
