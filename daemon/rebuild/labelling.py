"""The meanings of new domains' words and labels, which the rebuilding process has no model for."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import chain, islice, zip_longest

from formgrove.daemon.errors import UserError
from formgrove.daemon.meaning.encoder_process import EncoderProcess
from formgrove.daemon.rebuild.executors import LocalProcesses
from formgrove.daemon.rebuild.orders import BuiltDomain, BuiltDomains, Describe
from formgrove.models.domains.labels import passages_for_labels

_TEXTS_AT_ONCE = 64
# A label takes a tenth of the time that a source does.
_FIELD_LABELS_PER_SOURCE = 3
_FEWEST_FIELD_LABELS, _MOST_FIELD_LABELS = 300, 5000


class Labeller:
    """Encodes the texts that describing new topics takes, and has a process describe them."""

    def __init__(self, encoder: EncoderProcess, processes: LocalProcesses) -> None:
        self._encoder = encoder
        self._processes = processes
        self._words = _MeaningCache(encoder)
        self._field_labels = _MeaningCache(encoder)

    async def describe(self, built: BuiltDomains, timeout: float) -> None:
        """Give the topics labels and attributes. Without their own model, labels of words stay."""
        names = {}
        if built.domains and built.encoder_id and built.encoder_id == self._encoder.id:
            with suppress(UserError):
                names = await self._words.of(passages_for_labels([d.topic for d in built.domains]))
        fields = await self._field_meanings(built)
        job = Describe(built.domains, built.model, built.recipe.label_language, names, fields)
        built.domains = await self._processes.build(job, list[BuiltDomain], timeout)

    async def _field_meanings(self, built: BuiltDomains) -> dict[str, bytes]:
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
