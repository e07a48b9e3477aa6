"""A page's text, by location."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from formgrove.models.pages.consent import banners, is_notice
from formgrove.models.pages.features import Location, WordCounts
from formgrove.models.pages.markup import Markup
from formgrove.models.pages.words import count_words

# Keeps the record of a book-length page small. The rarest words go first.
_MOST_WORDS_PER_LOCATION = 2_000


def words_by_location(markup: Markup) -> dict[Location, WordCounts]:
    """Count the page's visible words."""
    texts = _texts(markup, ())
    if "ookie" in texts["body"] and any(map(is_notice, _blocks(texts["body"]))):
        texts = _texts(markup, banners(markup))
        blocks = _blocks(texts["body"])
        texts["body"] = " ".join(block for block in blocks if not is_notice(block))
        texts["margin"] = " ".join([texts["margin"], *filter(is_notice, blocks)])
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


def _texts(markup: Markup, margins: Iterable[tuple[int, int]]) -> dict[Location, str]:
    """Join the text of each location. `margins` are further ranges of chunks, in order."""
    pieces: dict[Location, list[str]] = defaultdict(list, {"body": [], "margin": []})
    pieces["summary"] += markup.summaries
    done = 0
    for start, end in (*margins, (len(markup.chunks), len(markup.chunks))):
        for location, text in _passages(markup, done, start):
            pieces[location].append(text)
        pieces["margin"] += (text for _, text in _passages(markup, start, end))
        done = end
    return {location: " ".join(parts) for location, parts in pieces.items()}


def _blocks(text: str) -> list[str]:
    return text.lower().split("\n")


def _commonest(counts: WordCounts) -> WordCounts:
    if len(counts) <= _MOST_WORDS_PER_LOCATION:
        return counts
    return dict(Counter(counts).most_common(_MOST_WORDS_PER_LOCATION))
