"""A store that a release wrote opens whole. `make_store.py` says how each was made."""

import gzip
import json
import lzma
from pathlib import Path

import pytest

from formgrove.daemon.demo import sample_topics
from tests.daemon.edits.test_edits import PAGES
from tests.daemon.store.soundness import sound_urls
from tests.daemon_process import WITH_MODEL, Daemon, wait_for

HERE = Path(__file__).parent
RELEASED = sorted(path.name.removesuffix(".db.xz") for path in HERE.glob("*.db.xz"))


@pytest.fixture(params=RELEASED)
def released(request, tmp_path):
    """The store's folder, and what its release answered on each route."""
    (tmp_path / "store").mkdir()
    store = lzma.decompress((HERE / f"{request.param}.db.xz").read_bytes())
    (tmp_path / "store/formgrove.db").write_bytes(store)
    answers = json.loads(gzip.decompress((HERE / f"{request.param}.json.gz").read_bytes()))
    return tmp_path / "store", answers


def cut_to(answer, old):
    """Return `answer` without the keys that `old` lacks, as an older program reads it."""
    if isinstance(old, dict):
        return {key: cut_to(answer[key], value) for key, value in old.items()}
    if isinstance(old, list):
        return [cut_to(*pair) for pair in zip(answer, old, strict=True)]
    return pytest.approx(answer, abs=1e-3) if isinstance(old, float) else answer


def without_merged_descriptions(old, merged):
    """Format 1 described a merged domain by its target alone, which has been corrected.

    Nearness to other domains is not stored, and is now worked out by words alone. A new
    extractor has the pages read again.
    """
    if isinstance(old, list):
        return [without_merged_descriptions(item, merged) for item in old]
    if not isinstance(old, dict):
        return old
    is_merged = "size" in old and "terms" in old and old["id"] in merged
    dropped = (
        ("terms", "field_labels", "typical_sources")
        if is_merged
        else ("nearest_domains", "neighbours", "x", "y", "reextraction")
    )
    return {k: without_merged_descriptions(v, merged) for k, v in old.items() if k not in dropped}


def test_it_gives_the_answers_that_its_release_gave(released):
    store, answers = released
    merged = {merge["into"] for merge in answers["/v1/edits"]["merges"]}
    with Daemon(store, "--no-auto-rebuild", "--workers", 1) as daemon:
        for route, old in without_merged_descriptions(answers, merged).items():
            assert cut_to(daemon.get(route), old) == old, route
        assert daemon.get("/v1/sources/1")["language"] == "en"
        flights = next(url for url, topic in [*sample_topics().items()][::-1] if topic == "flights")
        [new] = daemon.call(
            "POST", "/v1/classify", PAGES[flights] | {"url": "https://new.example/"}
        )["results"]
        assert (new["domain_label"], new["topics"]) == ("Flying", [new["domain"]])
    assert len(sound_urls(store)) == answers["/v1/status"]["pages"]


def test_it_is_encoded_in_the_background_and_moves_over_with_its_edits(released):
    store, answers = released
    with Daemon(store, "--workers", 1, env=WITH_MODEL) as daemon:
        wait_for(lambda: daemon.get("/v1/status")["meaning"]["in_use"])
        edits = daemon.get("/v1/edits")
        assert cut_to(edits, answers["/v1/edits"]) == answers["/v1/edits"]
        [pin, *_] = edits["pins"]
        assert daemon.get(f"/v1/sources/{pin['source']}")["state"] == "pinned"
        flights = [url for url, topic in sample_topics().items() if topic == "flights"][2:]
        assert {daemon.get("/v1/pages", url=url)["domain_label"] for url in flights} == {"Flying"}
    assert "Traceback" not in daemon.log
