import subprocess
import sys
from importlib.metadata import version

import pytest
from sklearn.base import clone, is_clusterer
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import formgrove
from formgrove import CAFC, Encoder, HSClus, models, streams
from tests.models.domains.examples import THREE_GROUPS, groups, three_topics
from tests.models.sections.sites import shop

BOTH = pytest.mark.parametrize(("cls", "data"), [(CAFC, three_topics), (HSClus, shop)])


@BOTH
def test_a_clone_in_a_pipeline_gives_the_same_labels(cls, data):
    fitted = cls(random_state=3).fit(data(), None)
    pipeline = clone(make_pipeline(FunctionTransformer(list), fitted))
    assert is_clusterer(pipeline[-1])
    assert pipeline[-1].get_params() == fitted.get_params()
    with pytest.raises(NotFittedError):
        pipeline[-1].predict(data())
    assert pipeline.fit_predict(data()).tolist() == fitted.labels_.tolist()
    assert pipeline.predict(data()).tolist() == fitted.predict(data()).tolist()


@BOTH
def test_parameters_are_checked_again_in_fit(cls, data):
    with pytest.raises(ValueError, match="method must be one of"):
        cls().set_params(method="other").fit(data())


def test_a_pipeline_passes_on_parameters_and_arguments():
    pipeline = make_pipeline(CAFC()).set_params(cafc__n_domains=3)
    assert (
        groups(pipeline.fit_predict(three_topics(), cafc__topics={7: "volcanoes"})) == THREE_GROUPS
    )
    assert 7 in pipeline[-1].ids_


def test_a_clone_shares_the_encoder():
    encoder = object.__new__(Encoder)
    assert clone(CAFC(encoder=encoder)).encoder is encoder


def test_the_top_package_has_every_public_name():
    assert {*dir(formgrove)} - {"Client", "ClientError", "complete_request"} == {
        *models.__all__,
        *streams.__all__,
        "__version__",
    }
    assert formgrove.__version__ == version("formgrove")
    for package in models, streams:
        assert all(getattr(formgrove, name) is getattr(package, name) for name in package.__all__)
    assert not hasattr(formgrove, "misspelt")


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        ("import formgrove", "numpy"),
        ("from formgrove import Client", "numpy"),
        ("from formgrove import read_files, sources_of", "scipy"),
        ("import formgrove.daemon.server", "scipy"),
        ("import formgrove.models.sections.clustering", "sklearn"),
    ],
)
def test_imports_stay_light(statement, unwanted):
    script = f"import sys; {statement}; assert {unwanted!r} not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
