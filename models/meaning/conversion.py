"""Reading a model in the layout of sentence-transformers, and converting it for CTranslate2.

Weights become 8 bits each. CTranslate2's own converter loads the model with PyTorch, which
Formgrove doesn't install.
"""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from ctranslate2 import specs
from safetensors import deserialize

from formgrove.models.meaning.network import Pooling, read_vocabulary

POOLING = "1_Pooling/config.json"
MODULES = "modules.json"
PROMPTS = "config_sentence_transformers.json"
_STEPS_RUN = {"Transformer", "Pooling", "Normalize"}


class _Config(msgspec.Struct):
    model_type: str
    num_hidden_layers: int
    num_attention_heads: int
    hidden_act: str
    layer_norm_eps: float
    pad_token_id: int = 0


def convert(original: Path, prepared: Path) -> list[str]:
    """Write the model in the folder `original` to the folder `prepared`, and return its tokens.

    Raises ValueError for any architecture but BERT's, which XLM-RoBERTa shares.
    """
    config = msgspec.json.decode((original / "config.json").read_bytes(), type=_Config)
    if config.model_type not in ("bert", "xlm-roberta") or config.hidden_act != "gelu":
        raise ValueError(
            f"it is a {config.model_type} model with {config.hidden_act} activations, and only "
            "BERT and XLM-RoBERTa models with GELU can be run"
        )
    tensors = deserialize((original / "model.safetensors").read_bytes())  # type: ignore[no-untyped-call]
    weights = {name: _array(tensor) for name, tensor in tensors if "F" in tensor["dtype"]}

    def fill(layer: Any, *names: str) -> None:
        """Set a layer's weights. CTranslate2 joins the query, key and value projections."""
        matrix = np.concatenate([weights[f"{name}.weight"] for name in names])
        bias = np.concatenate([weights[f"{name}.bias"] for name in names])
        if matrix.ndim == 1:
            layer.gamma, layer.beta = matrix, bias
        else:
            layer.weight, layer.bias = matrix, bias

    def table(name: str) -> Any:
        return weights[f"embeddings.{name}_embeddings.weight"]

    encoder = specs.TransformerEncoderSpec(
        config.num_hidden_layers,
        config.num_attention_heads,
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = table("word")
    first_position = 0 if config.model_type == "bert" else config.pad_token_id + 1
    # Every token is of the first segment, so its embedding is added to the positions' once.
    positions = table("position")[first_position:]
    encoder.position_encodings.encodings = positions + table("token_type")[0]
    fill(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        at, attention = f"encoder.layer.{number}", layer.self_attention
        fill(attention.linear[0], *(f"{at}.attention.self.{p}" for p in ("query", "key", "value")))
        fill(attention.linear[1], f"{at}.attention.output.dense")
        fill(attention.layer_norm, f"{at}.attention.output.LayerNorm")
        fill(layer.ffn.linear_0, f"{at}.intermediate.dense")
        fill(layer.ffn.linear_1, f"{at}.output.dense")
        fill(layer.ffn.layer_norm, f"{at}.output.LayerNorm")

    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = config.layer_norm_eps
    vocabulary = read_vocabulary(original, len(table("word")))
    model.register_vocabulary(vocabulary)
    model.validate()
    model.optimize("int8")
    model.save(str(prepared))
    return vocabulary


def _array(tensor: dict[str, Any]) -> Any:
    """Decode a tensor as float32. numpy has no bfloat16, which is the upper half of a float32."""
    if tensor["dtype"] == "BF16":
        values = (np.frombuffer(tensor["data"], "<u2").astype("<u4") << 16).view("<f4")
    else:
        values = np.frombuffer(tensor["data"], f"<f{int(tensor['dtype'][1:]) // 8}")
    return values.astype(np.float32, copy=False).reshape(tensor["shape"])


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
    if mode not in ("cls", "cls_token", "mean", "mean_tokens"):
        raise ValueError(f"its pooling is {mode}, and only cls and mean can be run")
    return "first" if mode.startswith("cls") else "mean"


def _read(path: Path) -> Any:
    return msgspec.json.decode(path.read_bytes()) if path.is_file() else {}
