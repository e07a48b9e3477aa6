"""A page's text, by location."""

from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import compress, pairwise

from formgrove.models.html.consent import banners, is_notice
from formgrove.models.html.margins import Margin
from formgrove.models.html.markup import Markup
from formgrove.models.html.tags import BODY, LOCATION_NAMES, MARGIN, OPTION, UNSEEN
from formgrove.models.html.words import Location, WordCounts, count_words
from formgrove.models.native import compiled_if_built

# A margin with a paragraph of prose, and this many times more than the body, is the body.
_PARAGRAPH_CHARACTERS = 200
_TIMES_THE_BODY = 10
_INSIDE_A_MARGIN = bytes(max(location, MARGIN) for location in range(256))
# Keeps the record of a book-length page small. The rarest words go first.
_MOST_WORDS_PER_LOCATION = 2_000


def settle_margins(markup: Markup) -> None:
    """Mark the passages that lie in real margins, which only the whole page can show."""
    locations = markup.passage_locations
    bounds = [(0, None), *markup.margin_changes, (len(locations), None)]
    stretches = [(first, last, margin) for (first, margin), (last, _) in pairwise(bounds)]
    margins = dict.fromkeys(margin for _, margin in markup.margin_changes if margin)
    # One that spans most of the page, and has nearly all of its prose, is content.
    if wide := [m for m in margins if not m.is_dialog and 2 * (m.end - m.start) > markup.n_chunks]:
        body_prose = _count_prose(markup, stretches)
        fullest = max(wide, key=lambda margin: margin.prose)
        if fullest.prose > max(_PARAGRAPH_CHARACTERS, _TIMES_THE_BODY * body_prose):
            fullest.mark_as_content()
    for first, last, margin in stretches:
        if margin and not margin.holds_content:
            locations[first:last] = locations[first:last].translate(_INSIDE_A_MARGIN)


def _count_prose(markup: Markup, stretches: list[tuple[int, int, Margin | None]]) -> int:
    """Add up each margin's characters of prose, and return the number outside all margins."""
    starts, body_prose = [*markup.passage_starts, markup.n_chunks], 0
    for first, last, margin in stretches:
        text = join_passages(markup, starts[first], starts[last], BODY, BODY, spaced=True)
        prose = len(" ".join(text.split()))
        if margin and not margin.holds_content:
            margin.prose += prose
        else:
            body_prose += prose
    return body_prose


def words_by_location(markup: Markup) -> dict[Location, WordCounts]:
    """Count the page's visible words."""
    texts = _texts(markup, [])
    if "ookie" in texts["body"] and any(map(is_notice, texts["body"].lower().split("\n"))):
        texts = _texts(markup, [*banners(markup)])
        blocks = texts["body"].lower().split("\n")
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
    locations = markup.passage_locations[first - 1 : last]
    kept = compress(range(len(cuts) - 1), map(range(lowest, highest + 1).__contains__, locations))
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


def _commonest(counts: WordCounts) -> WordCounts:
    if len(counts) <= _MOST_WORDS_PER_LOCATION:
        return counts
    return dict(Counter(counts).most_common(_MOST_WORDS_PER_LOCATION))
