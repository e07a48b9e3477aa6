import pytest
import zstandard

from formgrove.models.pages.extraction import extract
from formgrove.models.pages.features import FEATURES_VERSION, PageFeatures

VERSION = bytes([FEATURES_VERSION])
HTML = (
    "<title>Bücher</title><form><input type=search name=q><select name=in><option>All</select>"
    "</form><a href=/a>a</a><a href=/b>b</a><a href=/c>c</a><a href=/d>d</a>"
)
PAGE = extract("https://a.example/", HTML, searchable=True)
RECORD = PAGE.to_bytes()
FRAME_CLAIMING_A_PETABYTE = b"\x28\xb5\x2f\xfd\xe0" + (1 << 50).to_bytes(8, "little") + b"\1\0\0"


def test_round_trip():
    assert PAGE.forms[0].fields[1].options
    assert PAGE.link_groups
    assert PageFeatures.from_bytes(RECORD) == PAGE


@pytest.mark.parametrize("record", [b"", bytes([FEATURES_VERSION + 1]) + RECORD[1:]], ids=len)
def test_another_version_is_refused(record):
    with pytest.raises(ValueError, match=f"version {FEATURES_VERSION}"):
        PageFeatures.from_bytes(record)


@pytest.mark.parametrize(
    "body", [b"", RECORD[1:-5], zstandard.compress(b"\x91\x01"), FRAME_CLAIMING_A_PETABYTE], ids=len
)
def test_damage_is_reported(body):
    with pytest.raises(ValueError, match="damaged"):
        PageFeatures.from_bytes(VERSION + body)
