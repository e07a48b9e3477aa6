"""The meanings of new domains' words and labels, which the rebuilding process has no model for."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain, islice, zip_longest

from formgrove.daemon.errors import UserError
from formgrove.daemon.meaning.encoder_process import EncoderProcess
from formgrove.daemon.rebuild.jobs import BuiltDomains
from formgrove.models.domains import DomainModel
from formgrove.models.domains.labels import label_by_meaning, passages_for_labels

_TEXTS_AT_ONCE = 64
# A label takes a tenth of the time that a source does.
_FIELD_LABELS_PER_SOURCE = 3
_FEWEST_FIELD_LABELS, _MOST_FIELD_LABELS = 300, 5000


class Labeller:
    """Relabels new domains, and gives their fields' labels meanings, with the encoder's help."""

    def __init__(self, encoder: EncoderProcess) -> None:
        self._encoder = encoder
        self._words = _MeaningCache(encoder)
        self._field_labels = _MeaningCache(encoder)

    async def relabel(self, built: BuiltDomains) -> None:
        """Choose labels by meaning. Without the domains' own model, those from words stay."""
        if not built.encoder_id or built.encoder_id != self._encoder.id:
            return
        topics = [domain.topic for domain in built.domains]
        with suppress(UserError):
            meanings = await self._words.of(passages_for_labels(topics))
            model = await asyncio.to_thread(DomainModel.from_bytes, built.model)
            if topics and model.has_meaning:
                language = built.recipe.label_language
                await asyncio.to_thread(label_by_meaning, topics, model, meanings, language)

    async def field_meanings(self, built: BuiltDomains) -> dict[str, bytes]:
        """Return the meanings of the domains' commonest field labels, or none with no model."""
        if self._encoder.state != "ready":
            return {}
        by_rank = zip_longest(*(domain.fields.wordings for domain in built.domains))
        texts = dict.fromkeys(text for w in chain(*by_rank) if w for text in w.texts)
        most = max(_FEWEST_FIELD_LABELS, _FIELD_LABELS_PER_SOURCE * len(built.source_ids))
        with suppress(UserError):
            wanted = islice(texts, min(most, _MOST_FIELD_LABELS))
            return await self._field_labels.of({text: [text] for text in wanted})
        return {}


class _MeaningCache:
    """Keeps the meanings of the last rebuild's texts, as the next will have much the same."""

    def __init__(self, encoder: EncoderProcess) -> None:
        self._encoder = encoder
        self._meanings: dict[str, bytes] = {}
        self._encoder_id: str | None = None

    async def of(self, passages: Mapping[str, list[str]]) -> dict[str, bytes]:
        wanted = passages.keys()
        known = self._meanings if self._encoder_id == self._encoder.id else {}
        self._meanings = meanings = {text: known[text] for text in wanted & known.keys()}
        self._encoder_id = self._encoder.id
        missing = iter(wanted - meanings.keys())
        while some := list(islice(missing, _TEXTS_AT_ONCE)):
            encoded = await self._encoder.encode_each([passages[text] for text in some])
            meanings.update(zip(some, encoded, strict=True))
        return meanings
