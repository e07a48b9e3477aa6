"""What titles say once the site's own name is taken out."""

import math
import re
from collections import Counter
from collections.abc import Callable

from formgrove.models.arrays import Integers
from formgrove.models.pages.languages import stop_words_of
from formgrove.models.sections import tuning

_SEPARATOR = re.compile(r"\s+[-–—|·•»«›>/:~]+\s+|:\s+|\s+(?=\()|\s*[|｜]\s*")
_WORD = re.compile(r"[^\W\d_](?:[^\W_]|[+#])+")
_PAGE_NUMBER = re.compile(r"\s[-–—|·•»]\s[^\W\d]+ \d{1,3}(?: \w+ \d+)?$")


def without_boilerplate(titles: list[str]) -> list[str]:
    """Strip a page number, an ending that several titles share, and a beginning that many do.

    >>> without_boilerplate(["Maps | Acme", "Pens | Acme", "Acme"])
    ['Maps', 'Pens', 'Acme']
    """
    enough = max(tuning.TITLE_BOILERPLATE_SHARE * len(titles), 1)
    several = min(enough, tuning.SMALLEST_SECTION - 1)
    titles = [_PAGE_NUMBER.sub("", title) for title in titles]
    cuts = [[cut.span() for cut in _SEPARATOR.finditer(title)] for title in titles]
    pairs = list(zip(titles, cuts, strict=True))
    endings = Counter(title[end:] for title, spans in pairs for _, end in spans)
    beginnings = Counter(title[:start] for title, spans in pairs for start, _ in spans)
    stripped = []
    for title, spans in pairs:
        last = min((at for at, end in spans if endings[title[end:]] > several), default=len(title))
        first = max(
            (end for at, end in spans if beginnings[title[:at]] > enough and end < last), default=0
        )
        stripped.append(title[first:last])
    return stripped


def distinctive_phrases(titles: list[str], language: str) -> Callable[[Integers], str]:
    """Return a function from pages to the words that set their titles apart."""
    everywhere = Counter(word for title in titles for word in _words(title, language))

    def describe(pages: Integers) -> str:
        spellings: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for page in pages.tolist():
            words = _words(titles[page], language)
            spellings.update(words)
            counts.update(words.keys())
        weights = {
            word: count * count / everywhere[word] * math.log(len(titles) / everywhere[word])
            for word, count in counts.items()
            if count > max(1, tuning.LABEL_WORD_COVER * len(pages))
            and everywhere[word] < len(titles)
        }
        best = sorted(weights, key=lambda word: (-weights[word], word))[: tuning.MOST_LABEL_WORDS]
        return ", ".join(spellings[word] for word in best if weights[word] > weights[best[0]] / 3)

    return describe


def _words(title: str, language: str) -> dict[str, str]:
    words = {word.casefold(): word for word in _WORD.findall(title)}
    return {key: word for key, word in words.items() if key not in stop_words_of(language)}
