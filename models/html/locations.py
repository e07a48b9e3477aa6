"""Which passages of a page's text stand in its margins."""

from itertools import pairwise

from formgrove.models.html.margins import Margin, release_page_wide_margin
from formgrove.models.html.markup import Markup
from formgrove.models.html.tags import BODY, MARGIN
from formgrove.models.html.text import join_passages

_INSIDE_A_MARGIN = bytes(max(location, MARGIN) for location in range(256))


def settle_margins(markup: Markup) -> None:
    """Mark the passages that lie in real margins, which only the whole page can show."""
    locations = markup.passage_locations
    bounds = [(0, None), *markup.margin_changes, (len(locations), None)]
    stretches = [(first, last, margin) for (first, margin), (last, _) in pairwise(bounds)]
    margins = dict.fromkeys(margin for _, margin in markup.margin_changes if margin)
    if wide := [margin for margin in margins if margin.spans_most_of(markup.n_chunks)]:
        release_page_wide_margin(wide, _count_prose(markup, stretches))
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
