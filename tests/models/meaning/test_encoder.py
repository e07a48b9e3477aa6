import json
import shutil
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import save_file

from formgrove.models import Encoder, Source
from formgrove.models.meaning import DEFAULT_MODEL
from formgrove.models.meaning.model_files import is_prepared, prepare_model
from formgrove.models.meaning.network import Network
from formgrove.models.meaning.passages import passages_of
from formgrove.models.meaning.tokens import TOKENIZER, load_tokenizer
from formgrove.models.meaning.vectors import Centre, pack, unit, unpack
from tests.multilingual import page, source_of
from tests.tiny_model import run_in_numpy, write_tiny_model

AWKWARD_TEXTS = "Crème brûlée, 東京図書館", "шины <b>", "a" * 5000


@pytest.mark.parametrize("pooling", ["mean", "first"])
def test_a_converted_model_computes_what_its_weights_say(tmp_path, pooling):
    weights = write_tiny_model(tmp_path, pooling)
    prepared = prepare_model(str(tmp_path))
    states = run_in_numpy(weights, load_tokenizer(prepared, 64)("cheap used cars"))
    expected = unit(states[0] if pooling == "first" else states.mean(axis=0))
    # The rest is the rounding of its weights to 8 bits.
    assert Network(prepared, pooling).run("cheap used cars") @ expected > 0.99


def test_both_tokenizers_of_the_default_model_agree(encoder, tmp_path):
    shutil.copy(huggingface_hub.try_to_load_from_cache(DEFAULT_MODEL, TOKENIZER), tmp_path)
    light, general = (load_tokenizer(f, 64) for f in (prepare_model(DEFAULT_MODEL), tmp_path))
    assert [*map(light, AWKWARD_TEXTS)] == [*map(general, AWKWARD_TEXTS)]
    assert light("шины </s> <mask>").count("</s>") == 1
    assert len(light("a" * 5000)) == 64


def test_a_model_has_one_id_by_name_by_folder_and_once_prepared(encoder):
    original = Path(huggingface_hub.try_to_load_from_cache(DEFAULT_MODEL, TOKENIZER)).parent
    prepared = prepare_model(DEFAULT_MODEL)
    assert prepare_model(str(original)) == prepare_model(str(prepared)) == prepared
    assert prepared.name == encoder.id
    assert all(is_prepared(str(model)) for model in (DEFAULT_MODEL, original, prepared))


def other_architecture(folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "mpnet"}))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda f: (f / "model.safetensors").unlink(), "it has no model.safetensors"),
        (lambda f: (f / "model.safetensors").write_bytes(b"\x80\x04pickle"), "header"),
        (lambda f: save_file({"w": np.ones(2)}, f / "model.safetensors"), "word_embeddings"),
        (other_architecture, "mpnet model"),
        (shutil.rmtree, "no such folder"),
    ],
)
def test_a_model_that_cannot_be_run_is_refused_with_the_cause(tmp_path, damage, cause):
    write_tiny_model(tmp_path)
    damage(tmp_path)
    assert not is_prepared(str(tmp_path))
    with pytest.raises(ValueError, match=cause):
        Encoder(str(tmp_path))


def test_a_search_box_gives_no_passage_and_a_real_form_does():
    assert len(passages_of(source_of(page("cars", "en")))) == 3
    fields = "".join(f"<label>{n} <input name={n}></label>" for n in ("Make", "Model", "Year"))
    with_form = source_of(page("cars", "en", form=f"<form>{fields}</form>"))
    assert passages_of(with_form)[3] == "Make, Model, Year"


def test_a_source_that_says_nothing_is_near_nothing(encoder):
    assert not unpack([encoder.with_meaning(Source("https://a.example/")).meaning]).any()


def test_packing_keeps_the_direction():
    vector = np.random.default_rng(0).normal(size=384)
    assert unpack([pack(vector)])[0] @ unit(vector) > 0.9999


def test_the_centre_removes_what_a_varied_crawl_shares_but_not_a_lone_topic():
    noise = unit(np.random.default_rng(0).normal(size=(300, 384)))
    shared, topic = np.eye(384)[:2]

    def mean_cosine(vectors):
        centred = Centre.of(vectors).remove_from(vectors)
        return float((centred[:150] @ centred[150:].T).mean())

    assert mean_cosine(unit(noise + 0.5 * shared)) < 0.01
    assert mean_cosine(unit(noise + 0.5 * shared + topic)) > 0.4
