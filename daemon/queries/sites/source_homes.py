"""Where in a site's hierarchy each source lives, as opposed to where it merely appears."""

from collections import Counter
from collections.abc import Mapping
from typing import TypeAlias

from formgrove.daemon.answers.sites import Home

SITE = 0
"""Stands for the section around all others, since ids start at 1."""
_FEWEST_TO_SPREAD = 3

Presence: TypeAlias = dict[int, tuple[int, Home]]
"""For each section that shows a source: on how many pages, and where the source lives."""


class Outline:
    """A site's sections by id. Sizes include the sections below."""

    def __init__(self, parents: Mapping[int, int], sizes: Mapping[int, int]) -> None:
        self._parents = parents
        self._sizes = sizes
        self._child_counts = Counter(parents.values())

    def locate(self, own_pages: Mapping[int, int]) -> Presence:
        """Follow a source down from the site, until it is spread over a section or ends there.

        `own_pages` counts its pages by their deepest section.
        """
        pages = dict.fromkeys([SITE], 0)
        below: dict[int, list[int]] = {}
        for section, count in own_pages.items():
            while section != SITE:
                parent = self._parents[section]
                if section not in pages:
                    below.setdefault(parent, []).append(section)
                pages[section] = pages.get(section, 0) + count
                section = parent
            pages[SITE] += count
        presence: Presence = {section: (count, "above") for section, count in pages.items()}
        pending = [SITE]
        while pending:
            section = pending.pop()
            children = below.get(section, [])
            is_spread = bool(children) and self._is_spread(section, children, pages)
            home: Home = "here" if is_spread or section in own_pages else "below"
            presence[section] = (pages[section], home)
            if not is_spread:
                pending += children
        return presence

    def _is_spread(self, section: int, children: list[int], pages: Mapping[int, int]) -> bool:
        if len(children) >= _FEWEST_TO_SPREAD and 2 * len(children) > self._child_counts[section]:
            return True
        # One large child's own search box is on most of its parent's pages too.
        main = max(children, key=lambda child: (pages[child], self._sizes[child]))
        return 2 * (pages[section] - pages[main]) > self._sizes[section] - self._sizes[main]
