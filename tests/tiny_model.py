"""A one-layer BERT with random weights, in the layout of sentence-transformers."""

import json
import math
import string

import numpy as np
from safetensors.numpy import save_file

_WIDTH, _HEADS = 32, 2
_LETTERS = string.ascii_lowercase
_TOKENS = ["<unk>", "[CLS]", "[SEP]", "cheap", "flights", *_LETTERS, *(f"##{c}" for c in _LETTERS)]
_LAYER = "encoder.layer.0"


def write_tiny_model(folder, pooling="mean"):
    """Return its weights."""
    random = np.random.default_rng(0)
    shapes = {
        "embeddings.word_embeddings.weight": (len(_TOKENS), _WIDTH),
        "embeddings.position_embeddings.weight": (64, _WIDTH),
        "embeddings.token_type_embeddings.weight": (2, _WIDTH),
    }
    projections = ("self.query", "self.key", "self.value", "output.dense")
    for name in (*(f"attention.{p}" for p in projections), "intermediate.dense", "output.dense"):
        shapes |= {f"{_LAYER}.{name}.weight": (_WIDTH, _WIDTH), f"{_LAYER}.{name}.bias": _WIDTH}
    for name in ("embeddings", f"{_LAYER}.attention.output", f"{_LAYER}.output"):
        shapes |= {f"{name}.LayerNorm.weight": _WIDTH, f"{name}.LayerNorm.bias": _WIDTH}
    weights = {name: random.normal(0, 0.4, shape).astype("f4") for name, shape in shapes.items()}
    (folder / "1_Pooling").mkdir(parents=True)
    save_file(weights, folder / "model.safetensors")

    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    config |= {"num_hidden_layers": 1, "num_attention_heads": _HEADS}
    (folder / "config.json").write_text(json.dumps(config))
    modes = {"pooling_mode_cls_token": pooling == "first"}
    (folder / "1_Pooling/config.json").write_text(json.dumps(modes))
    numbers = {token: number for number, token in enumerate(_TOKENS)}
    pieces = {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {"type": "WordPiece", "vocab": numbers, "unk_token": "<unk>", **pieces},
        "post_processor": {"type": "BertProcessing", "sep": ["[SEP]", 2], "cls": ["[CLS]", 1]},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return weights


def run_in_numpy(weights, tokens):
    """BERT's forward pass, from its paper. Return a state for each token."""

    def linear(x, name):
        return x @ weights[f"{_LAYER}.{name}.weight"].T + weights[f"{_LAYER}.{name}.bias"]

    def norm(x, name):
        scaled = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return scaled * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, position, segment = (
        weights[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    x = norm(
        word[[*map(_TOKENS.index, tokens)]] + position[: len(tokens)] + segment[0], "embeddings"
    )
    projected = (linear(x, f"attention.self.{name}") for name in ("query", "key", "value"))
    heads = []
    for query, key, value in zip(*(np.split(p, _HEADS, axis=1) for p in projected), strict=True):
        attention = np.exp(query @ key.T / math.sqrt(_WIDTH / _HEADS))
        heads.append(attention / attention.sum(axis=1, keepdims=True) @ value)
    x = norm(x + linear(np.hstack(heads), "attention.output.dense"), f"{_LAYER}.attention.output")
    hidden = linear(x, "intermediate.dense")
    hidden *= (1 + np.vectorize(math.erf)(hidden / math.sqrt(2))) / 2
    return norm(x + linear(hidden, "output.dense"), f"{_LAYER}.output")
