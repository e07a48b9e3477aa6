import pytest

from tests.streams.samples import line, outline, read_one


@pytest.mark.parametrize(
    ("written", "html"),
    [
        (rb"a\ud83d b", "a\ufffd b"),
        (rb"a\ud83d\ude00 b", "a\U0001f600 b"),
        (rb"a\u0000 b", "a\0 b"),
        (b"a\0 b\t", "a\0 b\t"),
        ("a\u2028b".encode(), "a\u2028b"),
    ],
    ids=["lone surrogate", "surrogate pair", "escaped NUL", "raw NUL", "line separator"],
)
def test_odd_characters_cost_nothing_after_them(written, html):
    assert read_one(b'{"url": "u", "html": "%s"}' % written).html == html.encode()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (b'{"url": "u", "html": "<p', "not valid JSON: the record is cut short"),
        (b'{"url": u}', "not valid JSON: expecting value at character 9"),
        (b'{"url": "caf\xe9"}', "byte 13 is not UTF-8; write JSON as UTF-8"),
        (b'"u"', 'a record is a JSON object with "url" and "html", not "u"'),
        (b"{}{}", "a second record starts at character 3; end each with a line feed"),
        (b'{"n": %s}' % (b"1" * 5000), "a number has too many digits"),
        (b"[" * 65 + b"]" * 65, "the JSON is nested deeper than the limit of 64 levels"),
        (b"[" * 100_000, "the JSON is nested deeper than the limit of 64 levels"),
    ],
    ids=["cut", "syntax", "latin-1", "no object", "joined", "digits", "deep", "very deep"],
)
def test_a_bad_line_is_reported_and_the_rest_go_on(text, reason):
    assert outline(line("a") + text + b"\n" + line("b")) == [
        ("line 1", "a"),
        ("line 2", reason),
        ("line 3", "b"),
    ]
