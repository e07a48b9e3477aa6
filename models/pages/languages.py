"""A page's language, and the stop words and stemmer that go with it."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable

import Stemmer
import stop_words

from formgrove.models.pages.features import WordCounts

# The stop-words package's English list holds topic words, such as "novel" and "computer".
_ENGLISH_FUNCTION_WORDS = """
    about above after again against all also am an and any are aren as at be because been before
    being below between both but by can cannot could couldn did didn do does doesn doing don down
    during each either etc ever every few for from further had has hasn have haven having he her
    here hers herself him himself his how however if in into is isn it its itself just ll many me
    might more most much must my myself neither no nor not of off on once only onto or other our
    ours out over own per re same shall she should since so some such than that the their theirs
    them themselves then there these they this those though through thus to too under until up upon
    us ve very via was wasn we were what when where whether which while who whom whose why will with
    within without would yet you your yours yourself
"""
_ALIASES = {"no": "nb", "nn": "nb", "iw": "he", "in": "id"}
_CODE = re.compile("[a-z]{2}")
_ENOUGH_VOTES = 4


def language_of(words: WordCounts, declared: str) -> str:
    """Return an ISO 639-1 code. Templates often declare the wrong one, so the text can overrule."""
    declared = declared.strip().lower().replace("_", "-").partition("-")[0]
    declared = _ALIASES.get(declared, declared) if _CODE.fullmatch(declared) else "en"
    if declared not in stop_words.LANGUAGE_MAPPING:
        return declared
    index = _languages_by_stop_word()
    votes: dict[str, int] = defaultdict(int)
    for word in filter(index.__contains__, words):
        vote = min(words[word], 3) if len(word) > 2 else 1
        for language in index[word]:
            votes[language] += vote
    best = max(sorted(votes), key=votes.__getitem__, default=declared)
    needed = max(2 * votes[declared] + _ENOUGH_VOTES, len(words) // 10)
    return best if votes[best] >= needed else declared


@functools.cache
def stop_words_of(language: str) -> frozenset[str]:
    """English is always included: most sites have some."""
    english = frozenset(_ENGLISH_FUNCTION_WORDS.split())
    return english | _own_stop_words(language)


@functools.cache
def stemmer_of(language: str, *, cached: bool = True) -> Callable[[str], str]:
    """Return a function from a word to its stem. A language with no stemmer keeps its words."""
    try:
        stem_of: Callable[[str], str] = Stemmer.Stemmer(
            "no" if language == "nb" else language, 0
        ).stemWord
    except KeyError:
        return str
    return functools.lru_cache(maxsize=1 << 16)(stem_of) if cached else stem_of


def _own_stop_words(language: str) -> frozenset[str]:
    if language == "en":
        return frozenset(_ENGLISH_FUNCTION_WORDS.split())
    return frozenset(stop_words.safe_get_stop_words(language))


@functools.cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    index = defaultdict(list)
    for language in stop_words.LANGUAGE_MAPPING:
        for word in _own_stop_words(language):
            # Other lists borrow English words, which must not count as their votes.
            if language == "en" or word not in stop_words_of("en"):
                index[word].append(language)
    return dict(index)
