"""Consent notices that no tag, role or class name marks as such."""

import bisect
import re
from collections.abc import Iterator

from formgrove.models.html.markup import Markup

# Most languages say "cookie". The second word tells a notice from a recipe.
_NOTICE_WORD = re.compile(
    r"site|sitio|\bsito|web|сайт|consent|accept|acept|akzept|privac|browser|experience|policy"
)
_AGREEMENT = re.compile(
    r"accept|acept|aceit|accett|ak[zc]ept|agree|allow|got it|zustimm|einverstanden|akkoord"
    r"|accord|принять|соглас|^ok\b",
    re.IGNORECASE,
)
_FILLED_IN = "text", "search", "select", "textarea"
_LONGEST_BUTTON = 30
_LONGEST_NOTICE = 1_000
_LONGEST_BANNER = 5_000


def is_notice(block: str) -> bool:
    """Whether one block of lower-case text is about a site's cookies."""
    return "cookie" in block and len(block) < _LONGEST_NOTICE and bool(_NOTICE_WORD.search(block))


def banners(markup: Markup) -> Iterator[tuple[int, int]]:
    """Yield, in order, the smallest boxes that hold a notice and a way to agree."""
    offsets = markup.offsets
    buttons = [
        at
        for at, chunk in enumerate(markup.chunks())
        if 1 < len(text := chunk.strip()) <= _LONGEST_BUTTON and _AGREEMENT.search(text)
    ]
    # A consent banner holds no main heading, and no field to fill.
    elements = *markup.headings, *markup.controls
    content = sorted(e.start for e in elements if e.tag == "h1" or e.type in _FILLED_IN)
    last_end = 0
    for start, end in markup.boxes:
        if (
            start >= last_end
            and offsets[end] - offsets[start] <= _LONGEST_BANNER
            and _any_between(buttons, start, end)
            and not _any_between(content, start, end)
            and any(map(is_notice, markup.text[offsets[start] : offsets[end]].lower().split("\n")))
        ):
            last_end = end
            yield start, end


def _any_between(positions: list[int], start: int, end: int) -> bool:
    return bisect.bisect_left(positions, start) < bisect.bisect_left(positions, end)
