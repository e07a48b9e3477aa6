"""A page's text, by location."""

import bisect
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from formgrove.models.pages.features import Location, WordCounts
from formgrove.models.pages.markup import Markup
from formgrove.models.pages.words import count_words

# Keeps the record of a book-length page small. The rarest words go first.
_MOST_WORDS_PER_LOCATION = 2_000
# Most languages say "cookie". The second word tells a notice from a recipe.
_NOTICE_WORD = re.compile(
    r"site|sitio|\bsito|web|сайт|consent|accept|acept|akzept|privac|browser|experience|policy"
)


def words_by_location(markup: Markup) -> dict[Location, WordCounts]:
    """Count the page's visible words."""
    pieces: dict[Location, list[str]] = defaultdict(list)
    pieces["summary"] += markup.summaries
    for location, text in _passages(markup, 0, len(markup.chunks)):
        pieces[location].append(text)
    texts = {location: " ".join(parts) for location, parts in pieces.items()}
    texts["body"], notices = _split_off_cookie_notices(texts.get("body", ""))
    texts["margin"] = texts.get("margin", "") + notices
    counted = {location: _commonest(count_words(text)) for location, text in texts.items()}
    return {location: counts for location, counts in counted.items() if counts}


def text_between(markup: Markup, start: int, end: int) -> str:
    """Return the visible text of a range of chunks, without options."""
    passages = _passages(markup, start, end)
    return "".join(text for location, text in passages if location not in ("option", "title"))


def _passages(markup: Markup, start: int, end: int) -> Iterator[tuple[Location, str]]:
    changes = markup.location_changes
    at = bisect.bisect_right(changes, start, key=lambda change: change[0]) - 1
    while start < end:
        location = changes[at][1]
        at += 1
        stop = min(changes[at][0], end) if at < len(changes) else end
        if location:
            yield location, "".join(markup.chunks[start:stop])
        start = stop


def _split_off_cookie_notices(text: str) -> tuple[str, str]:
    if "ookie" not in text:
        return text, ""
    kept: list[str] = []
    notices: list[str] = []
    for block in text.lower().split("\n"):
        is_notice = "cookie" in block and len(block) < 1000 and _NOTICE_WORD.search(block)
        (notices if is_notice else kept).append(block)
    return " ".join(kept), " " + " ".join(notices)


def _commonest(counts: WordCounts) -> WordCounts:
    if len(counts) <= _MOST_WORDS_PER_LOCATION:
        return counts
    return dict(Counter(counts).most_common(_MOST_WORDS_PER_LOCATION))
