import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file

from formgrove.models import Encoder, Source
from formgrove.models.meaning import DEFAULT_MODEL
from formgrove.models.meaning.conversion import PROMPTS
from formgrove.models.meaning.model_files import _cached, describe_model, is_prepared, prepare_model
from formgrove.models.meaning.network import TOKENIZER, Network, load_tokenizer
from formgrove.models.meaning.passages import passages_of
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
    assert Network(prepared, pooling).run(["cheap used cars"])[0] @ expected > 0.99


def test_both_tokenizers_of_the_default_model_agree(encoder, tmp_path):
    shutil.copy(_cached(DEFAULT_MODEL) / TOKENIZER, tmp_path)
    light, general = (load_tokenizer(f, 64) for f in (prepare_model(DEFAULT_MODEL), tmp_path))
    assert [*map(light, AWKWARD_TEXTS)] == [*map(general, AWKWARD_TEXTS)]
    assert light("шины </s> <mask>").count("</s>") == 1
    assert len(light("a" * 5000)) == 64


def test_a_model_has_one_id_by_name_by_folder_and_once_prepared(encoder):
    original = _cached(DEFAULT_MODEL)
    assert original.name == "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
    prepared = prepare_model(DEFAULT_MODEL)
    assert prepare_model(str(original)) == prepare_model(str(prepared)) == prepared
    assert encoder.id.startswith(prepared.name)
    assert all(is_prepared(str(model)) for model in (DEFAULT_MODEL, original, prepared))


def other_architecture(folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "mpnet"}))


def writing(name, content):
    return lambda folder: (folder / name).write_text(json.dumps(content))


def zero_the_middle(weights):
    with weights.open("r+b") as file:
        file.seek(weights.stat().st_size // 2)
        file.write(bytes(512))


def test_damaged_weights_are_prepared_again_or_else_refused(tmp_path):
    write_tiny_model(tmp_path / "model")
    writing("1_Pooling/config.json", {"pooling_mode": "cls", "id": str(tmp_path)})(
        tmp_path / "model"
    )
    model = str(tmp_path / "model")
    prepared, meaning = prepare_model(model), Encoder(model).encode(["cheap flights"])
    assert describe_model(prepared).pooling == "first"
    zero_the_middle(prepared / "model.bin")
    copy = shutil.copytree(prepared, tmp_path / "copy")
    assert not is_prepared(model)
    assert Encoder(model).encode(["cheap flights"]) == meaning
    with pytest.raises(ValueError, match="damaged; make it again"):
        Encoder(str(copy))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda f: (f / "model.safetensors").unlink(), "it has no model.safetensors"),
        (lambda f: (f / "model.safetensors").write_bytes(b"\x80\x04pickle"), "header"),
        (lambda f: save_file({"w": np.ones(2)}, f / "model.safetensors"), "word_embeddings"),
        (other_architecture, "mpnet model"),
        (writing("1_Pooling/config.json", {"pooling_mode": "max"}), "pooling is max"),
        (writing("1_Pooling/config.json", {"pooling_mode_lasttoken": True}), "is lasttoken"),
        (writing("1_Pooling/config.json", {"pooling_mode": ["cls", "mean"]}), "cls and mean,"),
        (writing("modules.json", [{"type": "sentence_transformers.models.Dense"}]), "a Dense"),
        (writing(PROMPTS, {"prompts": {"a": "Say: "}, "default_prompt_name": "a"}), "'Say: '"),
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
    assert len(set(passages_of(source_of(page("cars", "en"))))) == 2
    fields = "".join(f"<label>{n} <input name={n}></label>" for n in ("Make", "Model", "Year"))
    with_form = source_of(page("cars", "en", form=f"<form>{fields}</form>"))
    assert passages_of(with_form)[-1] == "Make, Model, Year"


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
