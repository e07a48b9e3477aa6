"""Finding a sentence encoder's files, fetching them if need be, and preparing them to run."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import huggingface_hub
import msgspec
import numpy as np

from formgrove.models.meaning.conversion import convert
from formgrove.models.meaning.network import Network, Pooling
from formgrove.models.meaning.tokens import SENTENCEPIECE, TOKENIZER

_WEIGHTS = "model.safetensors"
_POOLING = "1_Pooling/config.json"
_FILES = ("config.json", _POOLING, TOKENIZER, _WEIGHTS)
_DESCRIPTION = "encoder.json"
_SAMPLED_BLOCKS, _BLOCK_BYTES = 256, 4096
_BASELINE_TEXTS, _BASELINE_WORDS, _BASELINE_STRIDE = 32, 20, 12
_SHORTEST_BASELINE_WORD = 5


class ModelUnavailable(ValueError):
    """The model can't be fetched or read. The message says why."""


class PreparedModel(msgspec.Struct):
    """What a prepared model's folder says of it."""

    name: str
    id: str
    """A hash of the original files, so one model has one id by any name and on any machine."""
    pooling: Pooling
    baselines: list[list[float]]
    """Directions of text with no topic, at right angles. Models add much of them to any text."""


class _PoolingModes(msgspec.Struct):
    pooling_mode_cls_token: bool = False


def prepare_model(model: str, report: Callable[[str], None] = lambda _: None) -> Path:
    """Return a folder that holds `model` ready to run, and make that folder on first use.

    `model` is a name on the Hugging Face hub, a folder in the layout of sentence-transformers, or
    a folder that this function made. Only a model that is not yet in the cache is fetched.
    `report` is told of each slow step before it starts.
    """
    folder = Path(model).expanduser()
    if (folder / _DESCRIPTION).is_file():
        return folder
    try:
        original = folder if folder.is_dir() else _fetch(model, report)
        if missing := [name for name in _FILES if not (original / name).is_file()]:
            raise ValueError(f"it has no {', '.join(missing)}")
        prepared = _prepared_folder(original)
        if not prepared.is_dir():
            report(f"preparing the model {model}, which is done once")
            _prepare(original, prepared, model)
    except Exception as error:  # Four libraries, each with exceptions of its own.
        cause = " ".join(str(error).split()) or repr(error)
        raise ModelUnavailable(f"the model {model} can't be had: {cause}") from error
    return prepared


def is_prepared(model: str) -> bool:
    """Whether `prepare_model` would return at once."""
    folder = Path(model).expanduser()
    try:
        original = folder if folder.is_dir() else _cached(model)
        return (folder / _DESCRIPTION).is_file() or bool(
            original and _prepared_folder(original).is_dir()
        )
    except (OSError, ValueError):
        return False


def describe_model(prepared: Path) -> PreparedModel:
    return msgspec.json.decode((prepared / _DESCRIPTION).read_bytes(), type=PreparedModel)


def _fetch(model: str, report: Callable[[str], None]) -> Path:
    if model.startswith(("/", ".", "~")):
        raise ValueError("there is no such folder")
    if cached := _cached(model):
        return cached
    report(f"fetching the model {model} from the Hugging Face hub")
    return Path(huggingface_hub.snapshot_download(model, allow_patterns=[*_FILES, SENTENCEPIECE]))


def _cached(model: str) -> Path | None:
    paths = [huggingface_hub.try_to_load_from_cache(model, name) for name in _FILES]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _prepared_folder(original: Path) -> Path:
    cache = huggingface_hub.cached_assets_path("formgrove", "encoders", "int8")
    return cache / _fingerprint(original)


def _fingerprint(original: Path) -> str:
    """Hash evenly spaced blocks of each file. Reading all of them would slow every start."""
    digest = hashlib.blake2b(digest_size=8)
    for name in _FILES:
        size = (original / name).stat().st_size
        with (original / name).open("rb") as file:
            for start in range(0, size, max(_BLOCK_BYTES, size // _SAMPLED_BLOCKS)):
                file.seek(start)
                digest.update(file.read(_BLOCK_BYTES))
    return digest.hexdigest()


def _prepare(original: Path, prepared: Path, name: str) -> None:
    """Convert the model in `original` into the folder `prepared`.

    The folder appears whole or not at all, even if two processes make it at once.
    """
    modes = msgspec.json.decode((original / _POOLING).read_bytes(), type=_PoolingModes)
    pooling: Pooling = "first" if modes.pooling_mode_cls_token else "mean"
    with tempfile.TemporaryDirectory(dir=prepared.parent) as scratch:
        draft = Path(scratch, prepared.name)
        draft.mkdir()
        vocabulary = convert(original, draft)
        tokenizer = SENTENCEPIECE if (original / SENTENCEPIECE).is_file() else TOKENIZER
        shutil.copyfile(original / tokenizer, draft / tokenizer)
        baselines = _baselines(Network(draft, pooling), vocabulary)
        description = PreparedModel(name, prepared.name, pooling, baselines)
        (draft / _DESCRIPTION).write_bytes(msgspec.json.encode(description))
        if not prepared.is_dir():
            draft.rename(prepared)


def _baselines(network: Network, vocabulary: list[str]) -> list[list[float]]:
    """Average the vectors of lists of unrelated words, and those of single words.

    The words are the model's own commonest. Without the second direction, a short query would be
    nearest to whichever pages say least.
    """
    spellings = (token.removeprefix("▁") for token in vocabulary)
    words = [word for word in spellings if len(word) >= _SHORTEST_BASELINE_WORD and word.isalpha()]
    chosen = words[::_BASELINE_STRIDE][: _BASELINE_TEXTS * _BASELINE_WORDS]
    lists = [", ".join(chosen[at::_BASELINE_TEXTS]) for at in range(_BASELINE_TEXTS)]
    means = [np.mean([*map(network.run, texts)], axis=0) for texts in (lists, chosen[::4])]
    return [[*map(float, row)] for row in np.linalg.qr(np.transpose(means)).Q.T]
