"""The sentence encoder: texts in, meanings out."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from msgspec.structs import replace

from formgrove.models.meaning import DEFAULT_MODEL
from formgrove.models.meaning.model_files import ModelUnavailable, describe_model, prepare_model
from formgrove.models.meaning.network import Network
from formgrove.models.meaning.passages import passages_of
from formgrove.models.meaning.vectors import pack
from formgrove.models.source import Source


class Encoder:
    """Give sources on one topic nearby vectors, whatever their languages.

    `model` is a name on the Hugging Face hub, or a folder. It is fetched and prepared on first use,
    and `report` is told when those steps start. Raises ValueError if it can't be had.

    >>> from formgrove.models.meaning.vectors import unpack
    >>> texts = "cake recipes", "Kuchenrezepte", "winter tyres"
    >>> encoder = Encoder()
    >>> cake, kuchen, tyres = unpack([encoder.encode([text]) for text in texts])
    >>> bool(cake @ kuchen > 0.5 > 0.3 > cake @ tyres)
    True
    """

    def __init__(
        self, model: str = DEFAULT_MODEL, report: Callable[[str], None] = lambda _: None
    ) -> None:
        folder = prepare_model(model, report)
        try:
            description = describe_model(folder)
            self._network = Network(folder, description.pooling)
        except Exception as error:
            raise ModelUnavailable(
                f"the prepared model in {folder} is damaged, so delete that folder: {error}"
            ) from error
        self._baselines = np.array(description.baselines, np.float32)
        self.id = description.id
        """Equal for encoders whose meanings can be compared."""

    def __deepcopy__(self, memo: object) -> Self:
        """Return this encoder. It never changes, so scikit-learn's `clone` can share its model."""
        return self

    def encode(self, passages: Sequence[str]) -> bytes:
        """Return the meaning of these passages together, in one byte a dimension."""
        total = sum(map(self._network.run, passages), np.zeros_like(self._baselines[0]))
        return pack(total - (self._baselines @ total) @ self._baselines)

    def with_meaning(self, source: Source) -> Source:
        """Return the source with its `meaning` filled in, unless it has one."""
        return replace(source, meaning=source.meaning or self.encode(passages_of(source)))
