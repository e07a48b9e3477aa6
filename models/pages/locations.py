"""Where each passage of a page's text stands."""

from itertools import pairwise

from formgrove.models.pages.features import Location
from formgrove.models.pages.margins import Margin, release_page_wide_margin
from formgrove.models.pages.markup import Markup

LOCATION_OF_TAG: dict[str, Location | None] = {
    **dict.fromkeys(("script", "style", "template", "iframe", "textarea", "noframes")),
    # SVG's text elements. Hiding <svg> itself would hide the whole page after an unclosed one.
    **dict.fromkeys(("desc", "metadata", "text")),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading"),
    "title": "title",
    "option": "option",
    "a": "link",
}
STRENGTH = {"body": 0, "link": 1, "heading": 2, "margin": 3, "title": 4, "option": 5, None: 6}
"""Text keeps the strongest of the locations around it."""
_INSIDE_A_MARGIN: dict[Location | None, Location | None] = {
    **dict.fromkeys(("body", "link", "heading"), "margin"),
    **{stronger: stronger for stronger in ("title", "option", None)},
}


def settle_margins(
    markup: Markup, margins: list[Margin], changes: list[tuple[int, Margin | None]]
) -> None:
    """Mark the passages that lie in real margins, which only the whole page can show.

    Each of `changes` is a passage's number, and the margin that applies from there on.
    """
    locations = markup.passage_locations
    bounds = [(0, None), *changes, (len(locations), None)]
    stretches = [(first, last, margin) for (first, margin), (last, _) in pairwise(bounds)]
    if wide := [margin for margin in margins if margin.spans_most_of(len(markup.chunks))]:
        release_page_wide_margin(wide, _count_prose(markup, stretches))
    for first, last, margin in stretches:
        if margin and not margin.holds_content:
            locations[first:last] = map(_INSIDE_A_MARGIN.__getitem__, locations[first:last])


def _count_prose(markup: Markup, stretches: list[tuple[int, int, Margin | None]]) -> int:
    """Add up each margin's characters of prose, and return the number outside all margins."""
    starts, body_prose = [*markup.passage_starts, len(markup.chunks)], 0
    for first, last, margin in stretches:
        prose = sum(
            sum(map(len, map(str.strip, markup.chunks[starts[at] : starts[at + 1]])))
            for at in range(first, last)
            if markup.passage_locations[at] == "body"
        )
        if margin and not margin.holds_content:
            margin.prose += prose
        else:
            body_prose += prose
    return body_prose
