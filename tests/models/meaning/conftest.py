import pytest

from formgrove.models import Encoder
from tests.multilingual import crawl, source_of


@pytest.fixture(scope="session")
def encoder():
    return Encoder()


@pytest.fixture(scope="session")
def sources(encoder):
    """Twelve of each of three topics, in order."""
    return [encoder.with_meaning(source_of(record)) for record in crawl()]
