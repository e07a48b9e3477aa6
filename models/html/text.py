"""A page's text, by location."""

from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import compress

from formgrove.models.html.consent import banners, is_notice
from formgrove.models.html.markup import Markup
from formgrove.models.html.tags import BODY, LOCATION_NAMES, MARGIN, OPTION, UNSEEN
from formgrove.models.html.words import Location, WordCounts, count_words
from formgrove.models.native import compiled_if_built

# Keeps the record of a book-length page small. The rarest words go first.
_MOST_WORDS_PER_LOCATION = 2_000


def words_by_location(markup: Markup) -> dict[Location, WordCounts]:
    """Count the page's visible words."""
    texts = _texts(markup, [])
    if "ookie" in texts["body"] and any(map(is_notice, _blocks(texts["body"]))):
        texts = _texts(markup, [*banners(markup)])
        blocks = _blocks(texts["body"])
        texts["body"] = " ".join(block for block in blocks if not is_notice(block))
        texts["margin"] = " ".join([texts["margin"], *filter(is_notice, blocks)])
    counted = {location: _commonest(count_words(text)) for location, text in texts.items()}
    return {location: counts for location, counts in counted.items() if counts}


def text_between(markup: Markup, start: int, end: int) -> str:
    """Return the visible text of a range of chunks, without options."""
    return join_passages(markup, start, end, BODY, MARGIN, spaced=False)


@compiled_if_built
def join_passages(
    markup: Markup, start: int, end: int, lowest: int, highest: int, spaced: bool
) -> str:
    """Join the passages in a range of chunks whose location is from `lowest` to `highest`."""
    text, offsets, starts = markup.text, markup.offsets, markup.passage_starts
    start, end = max(start, 0), min(end, markup.n_chunks)
    if start >= end:
        return ""
    first, last = bisect_right(starts, start), bisect_left(starts, end)
    cuts = [start, *starts[first:last], end]
    wanted = map(
        range(lowest, highest + 1).__contains__, markup.passage_locations[first - 1 : last]
    )
    kept = compress(range(len(cuts) - 1), wanted)
    passages = [text[offsets[cuts[at]] : offsets[cuts[at + 1]]] for at in kept]
    return (" " if spaced else "").join(passages)


def _texts(markup: Markup, margins: list[tuple[int, int]]) -> dict[Location, str]:
    """Join the text of each location. `margins` are further ranges of chunks, in order."""
    pieces: dict[Location, list[str]] = {"body": [], "margin": [], "summary": markup.summaries}
    locations, done = markup.passage_locations, 0
    present = sorted((at for at in range(UNSEEN) if at in locations), key=locations.find)
    for start, end in (*margins, (markup.n_chunks, markup.n_chunks)):
        for location in present:
            text = join_passages(markup, done, start, location, location, spaced=True)
            pieces.setdefault(LOCATION_NAMES[location], []).append(text)
        pieces["margin"].append(join_passages(markup, start, end, BODY, OPTION, spaced=True))
        done = end
    return {location: " ".join(parts) for location, parts in pieces.items()}


def _blocks(text: str) -> list[str]:
    return text.lower().split("\n")


def _commonest(counts: WordCounts) -> WordCounts:
    if len(counts) <= _MOST_WORDS_PER_LOCATION:
        return counts
    return dict(Counter(counts).most_common(_MOST_WORDS_PER_LOCATION))
