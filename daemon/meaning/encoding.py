"""The encoding process: it loads a model, then turns passages into meanings."""

import os
from typing import TYPE_CHECKING

from msgspec import Struct

from formgrove.daemon.processes.children import answer_requests, lower_priority

if TYPE_CHECKING:
    from formgrove.models import Encoder

# Against a busy process this gets a tenth of a core, so a search is answered under any load.
_NICENESS = 10
# One thread prepares the texts, and it can't keep more busy.
_MOST_CORES = 8


class Load(Struct, tag=True):
    model: str
    may_fetch: bool


class Encode(Struct, tag=True):
    """Each list of passages is given one meaning."""

    passages: list[list[str]]


class Reply(Struct):
    encoder_id: str | None
    """None if the model would have to be fetched or prepared first."""
    meanings: list[bytes] = []


class _Encoding:
    def __init__(self) -> None:
        self._encoder: Encoder | None = None

    def answer(self, request: Load | Encode) -> Reply:
        if isinstance(request, Encode):
            assert self._encoder
            return Reply(self._encoder.id, self._encoder.encode_each(request.passages))
        # The daemon imports this module for its types, and must not load the engine.
        from formgrove.models.meaning.encoder import Encoder
        from formgrove.models.meaning.model_files import is_prepared

        if not (request.may_fetch or is_prepared(request.model)):
            return Reply(None)
        self._encoder = Encoder(request.model, cores=min(os.cpu_count() or 1, _MOST_CORES))
        return Reply(self._encoder.id)


if __name__ == "__main__":
    lower_priority(_NICENESS)
    answer_requests(Load | Encode, _Encoding().answer)  # type: ignore[arg-type]
