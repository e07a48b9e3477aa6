"""A node in a site's hierarchy."""

import msgspec


class Section(msgspec.Struct, frozen=True):
    """A group of pages. Sections and pages are named by their positions."""

    parent: int | None
    label: str
    front_page: int
    size: int
    """Its pages, with those of its descendants."""
    pattern: str | None
    """A regular expression that matches from the start of its pages' URLs, where one fits."""
