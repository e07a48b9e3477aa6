"""Which parts of a page are margin: menus, headers, footers and consent banners."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

MARGIN_TAGS = frozenset({"nav", "header", "footer", "aside", "dialog"})
DIALOG_ROLES = frozenset({"dialog", "alertdialog"})
_MARGIN_ROLES = DIALOG_ROLES | {
    *("navigation", "banner", "contentinfo", "complementary", "menu", "menubar")
}
BANNER_HINTS = "cookie", "consent", "gdpr"
"""A consent banner's id or class holds one of these."""
_CONSENT_BANNER = re.compile(
    r"consent|gdpr|cookies?[-_]?(?:banner|bar|bot|notice|law|policy|popup|message|warning|dialog)"
)
_MOST_CLOSED_AT_ONCE = 8


@dataclass(slots=True, eq=False)
class Margin:
    """An element marked as margin. An unclosed tag or a stray class can mark the whole page."""

    outer: "Margin | None"
    tag: str
    depth: int
    is_dialog: bool
    start: int
    end: int = -1
    prose: int = 0
    """Characters of its text outside links, headings and inner margins."""
    holds_content: bool = False

    def closed_by(self, tag: str) -> "Margin | None":
        """Return the margin, this or one around it, that the end tag `tag` closes."""
        margin: Margin | None = self
        for _ in range(_MOST_CLOSED_AT_ONCE):
            if margin is None or margin.tag == tag:
                return margin
            margin = margin.outer
        return None

    def mark_as_content(self) -> None:
        """Record that the page's content is in here, and so in every margin around it."""
        margin: Margin | None = self
        while margin and not margin.holds_content:
            margin.holds_content = True
            margin = margin.outer


def marks_margin(tag: str, attributes: Mapping[str, str], *, in_content: bool) -> bool:
    """Whether the tag says margin. In an article or `<main>`, a header introduces the content."""
    if tag in MARGIN_TAGS and not (tag == "header" and in_content):
        return True
    if attributes.get("role") in _MARGIN_ROLES:
        return True
    names = f"{attributes.get('id', '')} {attributes.get('class', '')}".lower()
    return tag in ("div", "section") and bool(_CONSENT_BANNER.search(names))
