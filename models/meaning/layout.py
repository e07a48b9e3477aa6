"""Reading how a sentence-transformers folder makes one vector of a text's tokens."""

from pathlib import Path
from typing import Any

import msgspec

from formgrove.models.meaning.network import Pooling

POOLING = "1_Pooling/config.json"
MODULES = "modules.json"
PROMPTS = "config_sentence_transformers.json"
_POOLINGS: dict[str, Pooling] = {
    "cls": "first",
    "cls_token": "first",
    "mean": "mean",
    "mean_tokens": "mean",
}
_STEPS_RUN = {"Transformer", "Pooling", "Normalize"}


def read_pooling(folder: Path) -> Pooling:
    """Return a model's pooling. Raises ValueError if the model needs a step that isn't run here."""
    steps = {module["type"].rpartition(".")[2] for module in _read(folder / MODULES)}
    if others := steps - _STEPS_RUN:
        raise ValueError(f"it has a {min(others)} module, which can't be run")
    settings = _read(folder / PROMPTS)
    # A prompt for queries alone is no part of a page's meaning.
    for name in settings.get("default_prompt_name"), "document", "passage":
        if prompt := (settings.get("prompts") or {}).get(name):
            raise ValueError(f"it requires the prompt {prompt!r} before each text")
    config = _read(folder / POOLING)
    # Older releases of sentence-transformers save a flag for each mode.
    flags = [key for key, is_on in config.items() if key.startswith("pooling_mode_") and is_on]
    modes = config.get("pooling_mode") or [key.removeprefix("pooling_mode_") for key in flags]
    mode = modes if isinstance(modes, str) else " and ".join(modes) or "mean"
    if mode not in _POOLINGS:
        raise ValueError(f"its pooling is {mode}, and only cls and mean can be run")
    return _POOLINGS[mode]


def _read(path: Path) -> Any:
    return msgspec.json.decode(path.read_bytes()) if path.is_file() else {}
