"""Finding a sentence encoder's files, fetching them if need be, and preparing them to run."""

import hashlib
import shutil
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path

import huggingface_hub
import msgspec
import numpy as np

from formgrove.models.meaning import DEFAULT_MODEL
from formgrove.models.meaning.conversion import MODULES, POOLING, PROMPTS, convert, read_pooling
from formgrove.models.meaning.network import SENTENCEPIECE, TOKENIZER, Network, Pooling

_WEIGHTS = "model.safetensors"
_FILES = ("config.json", POOLING, TOKENIZER, _WEIGHTS)
_OPTIONAL_FILES = (SENTENCEPIECE, MODULES, PROMPTS)
# The revision is pinned, so that a worker installed later computes the same meanings as are stored.
_REVISIONS = {DEFAULT_MODEL: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"}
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
    """Orthogonal directions that the model gives even to text with no topic. They are removed."""
    checksums: dict[str, int] = {}
    """CRC-32 of the folder's other files. Damaged weights still load, and give wrong meanings."""


def prepare_model(model: str, report: Callable[[str], None] = lambda _: None) -> Path:
    """Return a folder that holds `model` ready to run, and make that folder on first use.

    `model` is a name on the Hugging Face hub, a folder in the layout of sentence-transformers, or
    a folder that this function made. Only a model that is not yet in the cache is fetched, and one
    whose prepared files are damaged is prepared again.
    `report` is told of each slow step before it starts.
    """
    folder = Path(model).expanduser()
    try:
        if (folder / _DESCRIPTION).is_file():
            if not _is_sound(folder):
                raise ValueError("it is damaged; make it again with `formgrove fetch-model --to`")
            return folder
        original = folder if folder.is_dir() else _fetch(model, report)
        if missing := [name for name in _FILES if not (original / name).is_file()]:
            raise ValueError(f"it has no {', '.join(missing)}")
        pooling, prepared = read_pooling(original), _prepared_folder(original)
        if not _is_sound(prepared):
            why = "as its files are damaged" if prepared.exists() else "which is done once"
            report(f"preparing the model {model}, {why}")
            _prepare(original, prepared, model, pooling)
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
            original and read_pooling(original) and _is_sound(_prepared_folder(original))
        )
    except (OSError, ValueError):
        return False


def describe_model(prepared: Path) -> PreparedModel:
    return msgspec.json.decode((prepared / _DESCRIPTION).read_bytes(), type=PreparedModel)


def _is_sound(prepared: Path) -> bool:
    try:
        checksums = describe_model(prepared).checksums
        return all(_checksum(prepared / name) == value for name, value in checksums.items())
    except (OSError, ValueError):
        return False


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _fetch(model: str, report: Callable[[str], None]) -> Path:
    if model.startswith(("/", ".", "~")):
        raise ValueError("there is no such folder")
    cached = _cached(model)
    if cached and (_is_sound(_prepared_folder(cached)) or not _is_damaged_download(cached)):
        return cached
    report(f"fetching the model {model} from the Hugging Face hub")
    folder = huggingface_hub.snapshot_download(
        model,
        revision=_REVISIONS.get(model),
        allow_patterns=[*_FILES, *_OPTIONAL_FILES],
        force_download=bool(cached),
    )
    return Path(folder)


def _cached(model: str) -> Path | None:
    revision = _REVISIONS.get(model)
    paths = [huggingface_hub.try_to_load_from_cache(model, n, revision=revision) for n in _FILES]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _is_damaged_download(original: Path) -> bool:
    """Whether the weights differ from their SHA-256, by which the hub's cache names them."""
    weights = (original / _WEIGHTS).resolve()
    with weights.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    return len(weights.name) == len(checksum) and weights.name != checksum


def _prepared_folder(original: Path) -> Path:
    cache = huggingface_hub.cached_assets_path("formgrove", "encoders", "checked-int8")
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


def _prepare(original: Path, prepared: Path, name: str, pooling: Pooling) -> None:
    """Convert the model in `original` into the folder `prepared`.

    The folder appears whole or not at all, even if two processes make it at once.
    """
    with tempfile.TemporaryDirectory(dir=prepared.parent) as scratch:
        draft = Path(scratch, prepared.name)
        draft.mkdir()
        vocabulary = convert(original, draft)
        tokenizer = SENTENCEPIECE if (original / SENTENCEPIECE).is_file() else TOKENIZER
        shutil.copyfile(original / tokenizer, draft / tokenizer)
        baselines = _baselines(Network(draft, pooling), vocabulary)
        checksums = {file.name: _checksum(file) for file in draft.iterdir()}
        description = PreparedModel(name, prepared.name, pooling, baselines, checksums)
        (draft / _DESCRIPTION).write_bytes(msgspec.json.encode(description))
        if not _is_sound(prepared):
            shutil.rmtree(prepared, ignore_errors=True)
            draft.rename(prepared)


def _baselines(network: Network, vocabulary: list[str]) -> list[list[float]]:
    """Return two directions of text with no topic: from lists of random words, and single words.

    The words are among the model's commonest. Unless the second direction is removed too, a short
    query is nearest to whichever pages say least.
    """
    spellings = (token.removeprefix("▁") for token in vocabulary)
    words = [word for word in spellings if len(word) >= _SHORTEST_BASELINE_WORD and word.isalpha()]
    chosen = words[::_BASELINE_STRIDE][: _BASELINE_TEXTS * _BASELINE_WORDS]
    lists = [", ".join(chosen[at::_BASELINE_TEXTS]) for at in range(_BASELINE_TEXTS)]
    means = [np.mean(network.run(texts), axis=0) for texts in (lists, chosen[::4])]
    return [[*map(float, row)] for row in np.linalg.qr(np.transpose(means)).Q.T]
