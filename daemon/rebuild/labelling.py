"""Choosing new domains' labels by meaning, which the rebuilding process has no model to do."""

import asyncio
from contextlib import suppress
from itertools import islice

from formgrove.daemon.errors import UserError
from formgrove.daemon.meaning.encoder_process import EncoderProcess
from formgrove.daemon.rebuild.jobs import BuiltDomains
from formgrove.models.domains import DomainModel
from formgrove.models.domains.descriptions.labels import labels_by_meaning

_WORDS_AT_ONCE = 8


class Labeller:
    """Relabels new domains with the encoder's help.

    It caches the meanings of the last rebuild's words, as the next will have much the same.
    """

    def __init__(self, encoder: EncoderProcess) -> None:
        self._encoder = encoder
        self._meanings: dict[str, bytes] = {}
        self._encoder_id: str | None = None

    async def relabel(self, built: BuiltDomains) -> None:
        """Choose labels by meaning. Without the domains' own model, those from words stay."""
        if not built.encoder_id or built.encoder_id != self._encoder.id:
            return
        options = [domain.label_options for domain in built.domains]
        words = {option.word for choices in options for option in choices}
        known = self._meanings if self._encoder_id == built.encoder_id else {}
        self._meanings = meanings = {word: known[word] for word in words & known.keys()}
        self._encoder_id = built.encoder_id
        with suppress(UserError):
            missing = iter(words - meanings.keys())
            while some := list(islice(missing, _WORDS_AT_ONCE)):
                encoded = await self._encoder.encode_each([[word] for word in some])
                meanings.update(zip(some, encoded, strict=True))
            labels = await asyncio.to_thread(
                lambda: labels_by_meaning(DomainModel.from_bytes(built.model), options, meanings)
            )
            for domain, label in zip(built.domains, labels, strict=True):
                domain.label = label if domain.label_options else domain.label
