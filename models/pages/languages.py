"""A page's language, and the stop words and stemmer that go with it.

The stop words, which are needed anyway, also tell the language. py3langid names the same one for
495 of 497 real pages, but adds 76 MB and a second of start-up to every process that uses it.
"""

import functools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable

import Stemmer
import stop_words

from formgrove.models.html.words import Location, WordCounts
from formgrove.models.pages.features import PageText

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
_WORDS_ASKED_FOR_SCRIPT = 200
# Scripts that mostly write one language, by the first word of their letters' Unicode names.
_LANGUAGE_OF_SCRIPT = {
    "CJK": "zh",
    "HANGUL": "ko",
    "THAI": "th",
    "LAO": "lo",
    "KHMER": "km",
    "MYANMAR": "my",
    "GREEK": "el",
    "HEBREW": "he",
    "ARMENIAN": "hy",
    "GEORGIAN": "ka",
    "ETHIOPIC": "am",
    "DEVANAGARI": "hi",
    "BENGALI": "bn",
    "GUJARATI": "gu",
    "GURMUKHI": "pa",
    "TAMIL": "ta",
    "TELUGU": "te",
    "KANNADA": "kn",
    "MALAYALAM": "ml",
    "SINHALA": "si",
}


def language_of(words: WordCounts, declared: str) -> str:
    """Return an ISO 639-1 code. Templates often declare the wrong one, so the text can overrule."""
    declared = declared.strip().lower().replace("_", "-").partition("-")[0]
    declared = _ALIASES.get(declared, declared) if _CODE.fullmatch(declared) else "en"
    if declared not in stop_words.LANGUAGE_MAPPING:
        return declared
    votes = _stop_word_votes(words)
    best = max(sorted(votes), key=votes.__getitem__, default=declared)
    needed = max(2 * votes[declared] + _ENOUGH_VOTES, len(words) // 10)
    return best if votes[best] >= needed else declared


def language_of_page(page: PageText) -> str | None:
    """Return the ISO 639-1 code of a page's language, or None if its text doesn't show it.

    `page.language` is "en" for any page that gave no clear sign of another language, such as a
    Bulgarian page of links that declares none. So "en" is checked against the page's script.
    """
    if page.language != "en":
        return page.language
    words = running_text(page.words) or page.words.get("title") or page.words.get("heading")
    if not words:
        return None
    asked = [*words][:: 1 + len(words) // _WORDS_ASKED_FOR_SCRIPT]
    if 10 * sum(map(str.isascii, asked)) >= 9 * len(asked):
        return "en"
    scripts = Counter(unicodedata.name(word[0], "").partition(" ")[0] for word in asked)
    [(script, n_words)] = scripts.most_common(1)
    if script == "KATAKANA" or (script == "CJK" and 20 * scripts["KATAKANA"] > n_words):
        return "ja"
    if script in _LANGUAGE_OF_SCRIPT:
        return _LANGUAGE_OF_SCRIPT[script]
    votes = _stop_word_votes(words)
    if script != "LATIN":
        votes.pop("en", None)
    best = max(sorted(votes), key=votes.__getitem__, default="")
    # Many languages share the Latin script's short words, so a few votes there are chance.
    needed = max(_ENOUGH_VOTES, len(words) // 20 if script == "LATIN" else 0)
    return best if votes[best] >= needed else None


def running_text(words: dict[Location, WordCounts]) -> WordCounts:
    """Return the words that show a page's language. Titles and options are often names."""
    return words.get("margin", {}) | words.get("link", {}) | words.get("body", {})


def _stop_word_votes(words: WordCounts) -> dict[str, int]:
    index = _languages_by_stop_word()
    votes: dict[str, int] = defaultdict(int)
    for word in _all_stop_words().intersection(words):
        vote = min(words[word], 3) if len(word) > 2 else 1
        for language in index[word]:
            votes[language] += vote
    return votes


@functools.cache
def stop_words_of(language: str) -> frozenset[str]:
    """Return a language's stop words, and English ones too, since most sites have some English."""
    own = [] if language == "en" else stop_words.safe_get_stop_words(language)
    return frozenset([*_ENGLISH_FUNCTION_WORDS.split(), *own])


@functools.cache
def stemmer_of(language: str, *, cached: bool = True) -> Callable[[str], str]:
    """Return a function from a word to its stem. A language with no stemmer keeps its words."""
    try:
        stemmer = Stemmer.Stemmer("no" if language == "nb" else language, 0)
    except KeyError:
        return str
    return functools.lru_cache(maxsize=1 << 16)(stemmer.stemWord) if cached else stemmer.stemWord


@functools.cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    index = defaultdict(list, {word: ["en"] for word in stop_words_of("en")})
    for language in stop_words.LANGUAGE_MAPPING:
        # Other lists borrow English words, which must not count as their votes.
        for word in stop_words_of(language) - stop_words_of("en"):
            index[word].append(language)
    return dict(index)


@functools.cache
def _all_stop_words() -> frozenset[str]:
    """A set turns a word away faster than a dict, as it keeps its members' hashes at hand."""
    return frozenset(_languages_by_stop_word())
