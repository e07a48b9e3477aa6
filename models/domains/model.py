"""Live assignment: the tree of topics that one fit found, and how a source finds its place."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from formgrove.models.arrays import UNASSIGNED, Floats
from formgrove.models.domains.results import Examples, Level, Match
from formgrove.models.domains.space import Space, Terms
from formgrove.models.meaning.vectors import unit
from formgrove.models.source import Source

_DECIDING_TERMS = 5


class Node(Struct, array_like=True):
    """One topic. A source fits it if their dot product reaches the threshold."""

    level: Level
    direction: Floats
    """Its centroid. For a narrow topic, the way in which that differs from its parent's."""
    threshold: float = 0
    word_threshold: float = 0
    """The threshold for a source that has not been encoded yet, and so is scored by words alone."""
    parent: int | None = None
    is_declared: bool = False
    examples: Examples | None = None
    pins: dict[str, Floats] = {}
    """By URL, the sources that are pinned to it, and that it would not take by itself."""


class DomainModel:
    """Places a source in the tree. Topics are known by their positions, and domains come first.

    A source goes to the nearest *found* (clustered) domain, if it reaches that domain's threshold.
    A declared domain, or similar pinned sources, may then *draw* it to another. From there it
    descends to the child topic whose threshold it exceeds most, until it reaches no child's.
    """

    def __init__(self, space: Space, nodes: Sequence[Node]) -> None:
        self.space = space
        self.nodes = list(nodes)
        self.n_domains = sum(node.level == "domain" for node in nodes)
        domains = self.nodes[: self.n_domains]
        self.centroids = np.zeros((self.n_domains, space.n_dimensions), np.float32)
        self.centroids[:] = [node.direction for node in domains] or 0
        self._word_centroids = self.centroids.copy()
        self._word_centroids[:, space.n_word_dimensions :] = 0
        self._word_centroids = unit(self._word_centroids)
        self._n_found = sum(not node.is_declared for node in domains)
        self._pins = {
            at: (np.array([*node.pins]), np.array([*node.pins.values()]))
            for at, node in enumerate(domains)
            if node.pins
        }
        self._children: dict[int | None, list[int]] = {}
        for at, node in enumerate(nodes):
            self._children.setdefault(node.parent, []).append(at)

    @property
    def has_meaning(self) -> bool:
        return self.space.has_meaning

    def match(self, source: Source, found: int | None = None) -> Match:
        """Find the source's topics. With `found`, it counts as a member of that domain."""
        if not self.n_domains:
            return Match(None, UNASSIGNED, 0.0, None, None, [])
        _, weights, directions = terms = self.space.terms_of(source)
        vector = self.space.joined(weights @ directions, source.language, source.meaning)
        scores, found, drawn = self._judge(source, vector, found)
        domain = found if drawn is None else drawn
        ranked = _ranked(scores)
        if drawn is not None:  # The domain that it was drawn out of is no rival.
            ranked = [drawn, *(at for at in ranked if at not in (drawn, found))]
        match = self._explained(source, terms, scores, ranked)
        match.domain = domain
        match.topics = self.path_to(self._descend(domain, vector))
        match.found = self._descend(found, vector)
        return match

    def scores(self, source: Source) -> Floats:
        """Return a source's similarity to each domain."""
        return self._judge(source, self.space.vector(source), None)[0]

    def match_among(self, source: Source, domains: Sequence[int]) -> Match:
        """Explain a source as a member of the nearest of `domains`, even if another is nearer."""
        scores = self.scores(source)
        nearest = max(domains, key=scores.__getitem__)
        ranked = [nearest, *(at for at in _ranked(scores) if at not in domains)]
        return self._explained(source, self.space.terms_of(source), scores, ranked)

    def path_to(self, topic: int | None) -> list[int]:
        """Return the topics from the broadest one down to this."""
        return [] if topic is None else [*self.path_to(self.nodes[topic].parent), topic]

    def to_bytes(self) -> bytes:
        """Encode as a version byte, then zstd-compressed MessagePack."""
        from formgrove.models.domains.storage import encode_model

        return encode_model(self)

    @classmethod
    def from_bytes(cls, record: bytes) -> "DomainModel":
        """Decode what `to_bytes` wrote, in any release. Raises ValueError for anything else."""
        from formgrove.models.domains.storage import decode_model

        return decode_model(record)

    def _judge(
        self, source: Source, vector: Floats, found: int | None
    ) -> tuple[Floats, int | None, int | None]:
        """Return all scores, the found domain that fits, and any domain that overrides it."""
        by_words = self.has_meaning and not source.meaning
        scores = (self._word_centroids if by_words else self.centroids) @ vector
        if found is None and self._n_found:
            nearest = int(scores[: self._n_found].argmax())
            node = self.nodes[nearest]
            least = node.word_threshold if by_words else node.threshold
            found = nearest if scores[nearest] >= least else None

        # A declared name matches a group more reliably than one source. So a declared domain is
        # compared with the sum of the source and its found domain's centroid.
        drawn = None
        if self._n_found < self.n_domains:
            in_company = vector if found is None else unit(vector + self.centroids[found])
            scores[self._n_found :] = self.centroids[self._n_found :] @ in_company
            declared = (at for at in _ranked(scores) if at >= self._n_found)
            drawn = next((at for at in declared if scores[at] >= self.nodes[at].threshold), None)

        # One similar pinned source attracts a source that has no domain. Moving a source out of a
        # domain takes two, so that correcting one source never moves its neighbour.
        own = found if drawn is None else drawn
        best = 0.0 if own is None else scores[own]
        for domain, (urls, pins) in self._pins.items():
            cosines = np.sort([0, 0, *(pins @ vector)[urls != source.url]])
            pull = cosines[-1 if own is None else -2]
            if pull > max(best, self.nodes[domain].threshold):
                drawn, best, scores[domain] = domain, pull, max(pull, scores[domain])
        return scores.clip(0, 1).astype(float).round(6), found, None if drawn == found else drawn

    def _descend(self, topic: int | None, vector: Floats) -> int | None:
        while topic is not None and (children := self._children.get(topic)):
            nodes = (self.nodes[at] for at in children)
            margins = [node.direction @ vector - node.threshold for node in nodes]
            if max(margins) < 0:
                break
            topic = children[int(np.argmax(margins))]
        return topic

    def _explained(self, source: Source, terms: Terms, scores: Floats, ranked: list[int]) -> Match:
        """Return a match with the first of `ranked`, and why it is nearer than the second."""
        nearest, runner_up = ranked[0], next(iter(ranked[1:]), None)
        towards = self.centroids[nearest] - (0 if runner_up is None else self.centroids[runner_up])
        columns, weights, directions = terms
        favour = weights * (directions @ towards[: self.space.n_word_dimensions])
        deciding = np.argsort(-favour)[: 6 * _DECIDING_TERMS]
        words = (self.space.vocabulary.words[at] for at in columns[deciding[favour[deciding] > 0]])
        examples = self.nodes[nearest].examples
        return Match(
            domain=nearest,
            nearest=nearest,
            score=float(scores[nearest]),
            runner_up=runner_up,
            runner_up_score=None if runner_up is None else float(scores[runner_up]),
            terms=list(dict.fromkeys(filter(None, words)))[:_DECIDING_TERMS],
            members=examples.nearest_to(source.meaning) if examples and source.meaning else [],
        )


def _ranked(scores: Floats) -> list[int]:
    return [*np.argsort(-scores, kind="stable").tolist()]
