import pytest

from formgrove.streams.decoding.dates import parse_date
from formgrove.streams.errors import Unreadable


@pytest.mark.parametrize(
    "value",
    [
        "2025-01-01T00:00:00Z",
        "2025-01-01T01:00:00+01:00",
        "2025-01-01 00:00:00",
        "2025-01-01 00:00:00 UTC",
        "2025-01-01",
        "Wed, 01 Jan 2025 00:00:00 GMT",
        1735689600,
        1735689600.0,
        1735689600000,
        "1735689600000",
    ],
)
def test_spellings_of_one_moment(value):
    assert parse_date(value, "at") == 1735689600


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("01/02/2025", "is ambiguous"),
        (20250101, "is ambiguous"),
        ("Wed, 01 Jan 2025 00:00:00 CET", "is not a known date"),
        (True, "is not a known date"),
        (-1, "is not between 1970 and 2200"),
        (1735689600000000, "is not between 1970 and 2200"),
    ],
)
def test_never_guesses(value, cause):
    with pytest.raises(Unreadable, match=f'"at" {cause}.*write it as'):
        parse_date(value, "at")
