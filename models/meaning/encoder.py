"""The sentence encoder: texts in, meanings out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import Self

import numpy as np
from msgspec.structs import replace

from formgrove.models.arrays import Floats
from formgrove.models.meaning import DEFAULT_MODEL
from formgrove.models.meaning.model_files import ModelUnavailable, describe_model, prepare_model
from formgrove.models.meaning.network import Network
from formgrove.models.meaning.passages import passages_of, site_passages_of
from formgrove.models.meaning.subjects import read_subjects
from formgrove.models.meaning.vectors import pack, unit, with_site
from formgrove.models.source import Source

# Raise this when the way of computing meanings changes, so that stored sources are encoded again.
_METHOD_VERSION = 2
_REMEMBERED_LINES = 20_000
_SOURCES_AT_ONCE = 64


class Encoder:
    """Give sources on one topic nearby vectors, whatever their languages.

    `model` is a name on the Hugging Face hub, or a folder. It is fetched and prepared on first use,
    and `report` is told when those steps start. Raises ValueError if it can't be had. It works on
    up to `cores` cores.

    >>> from formgrove.models.meaning.vectors import unpack
    >>> texts = "cake recipes", "Kuchenrezepte", "winter tyres"
    >>> encoder = Encoder()
    >>> cake, kuchen, tyres = unpack([encoder.encode([text]) for text in texts])
    >>> bool(cake @ kuchen > 0.5 > 0.3 > cake @ tyres)
    True
    """

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        report: Callable[[str], None] = lambda _: None,
        cores: int = 1,
    ) -> None:
        folder = prepare_model(model, report)
        try:
            description = describe_model(folder)
            self._network = Network(folder, description.pooling, cores)
        except Exception as error:
            raise ModelUnavailable(
                f"the prepared model in {folder} is damaged, so delete that folder: {error}"
            ) from error
        self._baselines = np.array(description.baselines, np.float32)
        self._remembered: dict[str, Floats] = {}
        self.id = f"{description.id}-{_METHOD_VERSION}"
        """Equal for encoders whose meanings can be compared."""

    def __deepcopy__(self, memo: object) -> Self:
        """Return this encoder. It never changes, so scikit-learn's `clone` can share its model."""
        return self

    def encode(self, passages: Sequence[str]) -> bytes:
        """Return the meaning of these passages together, in one byte a dimension."""
        return self.encode_each([passages])[0]

    def encode_each(self, groups: Sequence[Sequence[str]]) -> list[bytes]:
        """Return a meaning for each group of passages. This is quicker than one at a time.

        Each passage weighs the same. Each of its lines is encoded separately, and weighted by its
        squared cosine with the nearest subject, so that "Recipes" counts and "Log in" hardly does.
        """
        vectors = self._vectors_of({line for g in groups for p in g for line in p.split("\n")})

        @cache
        def vector_of(passage: str) -> Floats:
            lines = np.array([vectors[line] for line in passage.split("\n")], np.float32)
            if len(lines) > 1:
                lines *= np.einsum("ij,kj", lines, self._subjects).max(axis=1)[:, None] ** 2
            return unit(lines.sum(axis=0))

        nothing = np.zeros_like(self._baselines[0])
        return [pack(sum(map(vector_of, passages), nothing)) for passages in groups]

    def with_meaning(self, source: Source) -> Source:
        """Return the source with its `meaning` filled in, unless it has one."""
        return next(self.with_meanings([source]))

    def with_meanings(self, sources: Iterable[Source]) -> Iterator[Source]:
        """As `with_meaning`, for many."""
        rest = iter(sources)
        while some := [*islice(rest, _SOURCES_AT_ONCE)]:
            lacking = [source for source in some if not source.meaning]
            pages = self.encode_each([*map(passages_of, lacking)])
            meanings = map(with_site, pages, self.encode_each([*map(site_passages_of, lacking)]))
            yield from (replace(each, meaning=each.meaning or next(meanings)) for each in some)

    @cached_property
    def _subjects(self) -> Floats:
        return np.array([*self._vectors_of(map(str.lower, read_subjects())).values()], np.float32)

    def _vectors_of(self, lines: Iterable[str]) -> dict[str, Floats]:
        """Run the model on the lines that it has not seen lately. Menus have many in common."""
        vectors = {line: self._remembered.pop(line, None) for line in lines}
        new = sorted(line for line, vector in vectors.items() if vector is None)
        for line, vector in zip(new, self._network.run(new), strict=True):
            vector = unit(vector - (self._baselines @ vector) @ self._baselines)
            vectors[line] = vector.astype(np.float16)
        found = {line: vector for line, vector in vectors.items() if vector is not None}
        self._remembered |= found
        for oldest in [*self._remembered][:-_REMEMBERED_LINES]:
            self._remembered.pop(oldest, None)
        return found
