"""Live placement of a page in a site's sections."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import msgspec
import numpy as np
import zstandard

from formgrove.models.arrays import UNASSIGNED, Floats, Integers
from formgrove.models.pages.features import PageFeatures
from formgrove.models.sections.statements import (
    folders_above,
    list_kind,
    node_of,
    statements_of,
    template_node,
)
from formgrove.models.sections.tokens import (
    list_token,
    listed_token,
    placed_link_token,
    repeated_link_token,
    repeated_links,
    stated_token,
    term_weights,
    token_of,
    url_token,
)
from formgrove.models.urls import match_key

MODEL_VERSION = 1

_TYPES = {
    "tokens": "<i8",
    "weights": "<f4",
    "starts": "<i4",
    "centroids": "<i4",
    "values": "<f2",
    "ends": "<i4",
    "folder_sections": "<i4",
    "rule_tokens": "<i8",
    "rule_sections": "<i4",
}


class Placement(msgspec.Struct, frozen=True):
    """A page's deepest section, and its cosine with that section's centroid, from 0 to 1."""

    section: int | None
    score: float


def _no_ints() -> Integers:
    return np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class SectionModel:
    """An inverted index of section centroids, over links and stems.

    There is a centroid for each section's own pages, and a last one for the pages in no section.
    """

    tokens: Integers = field(default_factory=_no_ints)
    """The centroids' features, sorted."""
    weights: Floats = field(default_factory=lambda: np.empty(0))
    starts: Integers = field(default_factory=_no_ints)
    """Where each token's entries start in `centroids` and `values`."""
    centroids: Integers = field(default_factory=_no_ints)
    values: Floats = field(default_factory=lambda: np.empty(0))
    ends: Integers = field(default_factory=_no_ints)
    """The descendants of section s are those after it and before `ends[s]`."""
    folder_sections: Integers = field(default_factory=_no_ints)
    """For each centroid, the innermost section around it that the site states, or -1."""
    rule_tokens: Integers = field(default_factory=_no_ints)
    """Sorted tokens of front pages, and of signs that a page may show. Each implies a section."""
    rule_sections: Integers = field(default_factory=_no_ints)

    def place(self, page: PageFeatures) -> Placement:
        """Return the nearest section, within the one that the site puts the page in."""
        if not len(self.ends):
            return Placement(None, 0.0)
        links = [url_token(link.url) for link in page.links]
        scores = self._cosines(dict.fromkeys([*links, url_token(page.url)], 1), term_weights(page))
        if (section := self._rules.get(url_token(page.url))) is None:
            section = self._nearest(scores, self._stated_section(page, links))
        score = min(float(scores[section]), 1.0)
        return Placement(None if section in (UNASSIGNED, len(self.ends)) else section, score)

    def to_bytes(self) -> bytes:
        """Encode as a version byte, then zstd-compressed MessagePack of little-endian arrays."""
        arrays = {name: getattr(self, name).astype(kind).tobytes() for name, kind in _TYPES.items()}
        compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
        return bytes([MODEL_VERSION]) + compressor.compress(msgspec.msgpack.encode(arrays))

    @classmethod
    def from_bytes(cls, record: bytes) -> Self:
        """Decode what `to_bytes` wrote. Raises ValueError for anything else."""
        if record[:1] != bytes([MODEL_VERSION]):
            raise ValueError(f"not a section model of version {MODEL_VERSION}")
        try:
            arrays = msgspec.msgpack.decode(zstandard.decompress(record[1:]), type=dict[str, bytes])
            return cls(**{name: np.frombuffer(arrays[name], kind) for name, kind in _TYPES.items()})
        except (zstandard.ZstdError, msgspec.DecodeError, KeyError) as error:
            raise ValueError(f"damaged section model: {error}") from error

    def _stated_section(self, page: PageFeatures, links: list[int]) -> int:
        """Follow the page's signs from the most trusted on. A later one can only lead deeper."""
        signs = [list_token(list_kind(page) or "")]
        for _, steps in statements_of(page):
            signs += [stated_token(node_of(step, url_token)) for step in steps]
        signs += map(token_of, folders_above(match_key(page.url)))
        signs += [placed_link_token(token, at) for at, token in enumerate(dict.fromkeys(links), 1)]
        signs += [repeated_link_token(links[link], at) for link, at in repeated_links(page)]
        signs += [listed_token(url_token(page.url)), *map(template_node, page.position.template)]
        stated = UNASSIGNED
        for section in (self._rules[sign] for sign in signs if sign in self._rules):
            if stated == UNASSIGNED or stated < section < self.ends[stated]:
                stated = section
        return stated

    def _nearest(self, scores: Floats, stated: int) -> int:
        """Return the nearest section within `stated`. A rebuild enters no other stated one."""
        if stated != UNASSIGNED:
            is_open = self.folder_sections == self.folder_sections[stated]
            return stated + int(np.where(is_open, scores, -1)[stated : self.ends[stated]].argmax())
        # Had it been in a section that the site states, it would probably have shown a sign.
        scores = scores / np.append(1 + (self.folder_sections[:-1] != UNASSIGNED), 2)
        return int(scores.argmax()) if scores.any() else UNASSIGNED

    def _cosines(self, links: dict[int, float], terms: dict[int, float]) -> Floats:
        """Return each centroid's mean of two cosines, with the links and with the terms."""
        if not len(self.tokens):
            return np.zeros(len(self.ends) + 1)
        tokens = np.array([*links, *terms], np.int64)
        at = np.minimum(self.tokens.searchsorted(tokens), len(self.tokens) - 1)
        known = self.tokens[at] == tokens
        vector = np.array([*links.values(), *terms.values()]) * self.weights[at] * known
        for half in vector[: len(links)], vector[len(links) :]:
            half /= 2 * max(math.sqrt(half @ half), 1e-12)
        starts = self.starts[at]
        lengths = (self.starts[at + 1] - starts) * known
        offsets = (starts - lengths.cumsum() + lengths).repeat(lengths)
        entries = offsets + np.arange(len(offsets))
        products = self.values[entries] * vector.repeat(lengths)
        return np.bincount(self.centroids[entries], products, len(self.ends) + 1).astype(float)

    @cached_property
    def _rules(self) -> dict[int, int]:
        return dict(zip(self.rule_tokens.tolist(), self.rule_sections.tolist(), strict=True))
