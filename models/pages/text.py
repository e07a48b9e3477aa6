"""A page's text, by location."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import compress

from formgrove.models.pages.consent import banners, is_notice
from formgrove.models.pages.features import Location, WordCounts
from formgrove.models.pages.markup import Markup
from formgrove.models.pages.words import count_words

# Keeps the record of a book-length page small. The rarest words go first.
_MOST_WORDS_PER_LOCATION = 2_000
_RUNNING_TEXT = frozenset({"body", "link", "heading", "margin"})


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
    locations, texts = _passages(markup, start, end)
    return "".join(compress(texts, map(_RUNNING_TEXT.__contains__, locations)))


def _passages(markup: Markup, start: int, end: int) -> tuple[list[Location | None], Iterable[str]]:
    """Return the locations and the texts of the passages in a range of chunks."""
    if start >= end:
        return [], []
    starts = markup.passage_starts
    first, last = bisect_right(starts, start), bisect_left(starts, end)
    cuts = starts[first:last]
    slices = map(slice, [start, *cuts], [*cuts, end])
    texts = map("".join, map(markup.chunks.__getitem__, slices))
    return markup.passage_locations[first - 1 : last], texts


def _texts(markup: Markup, margins: Iterable[tuple[int, int]]) -> dict[Location, str]:
    """Join the text of each location. `margins` are further ranges of chunks, in order."""
    pieces: dict[Location | None, list[str]] = defaultdict(list, {"body": [], "margin": []})
    pieces["summary"] += markup.summaries
    done = 0
    for start, end in (*margins, (len(markup.chunks), len(markup.chunks))):
        for location, text in zip(*_passages(markup, done, start), strict=True):
            pieces[location].append(text)
        locations, texts = _passages(markup, start, end)
        pieces["margin"] += compress(texts, locations)
        done = end
    return {location: " ".join(parts) for location, parts in pieces.items() if location}


def _blocks(text: str) -> list[str]:
    return text.lower().split("\n")


def _commonest(counts: WordCounts) -> WordCounts:
    if len(counts) <= _MOST_WORDS_PER_LOCATION:
        return counts
    return dict(Counter(counts).most_common(_MOST_WORDS_PER_LOCATION))
