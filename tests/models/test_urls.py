import random
from contextlib import suppress

import ada_url
import pytest

from formgrove.models.urls import (
    MAX_URL_LENGTH,
    match_key,
    normalise_url,
    owner_of,
    path_of,
    resolver,
    site_of,
)


@pytest.mark.parametrize(
    ("written", "normal"),
    [
        ("HTTP://Example.ORG:80", "http://example.org/"),
        ("https://example.org:8443/a/./b/../C#top", "https://example.org:8443/a/C"),
        ("https://name:secret@example.org/@home", "https://example.org/@home"),
        ("https://bücher.example/é f", "https://xn--bcher-kva.example/%C3%A9%20f"),
        ("https://example.org/%7eme/%2f%c3%a9", "https://example.org/~me/%2F%C3%A9"),
        ("https://example.org/?utm_source=a&id=3&PHPSESSID=1", "https://example.org/?id=3"),
        ("https://example.org/a;jsessionid=F00?gclid=1", "https://example.org/a"),
        ("https://example.org/(S(abc123))/a.aspx", "https://example.org/a.aspx"),
        (f"https://example.org/?sid={'a1' * 16}", "https://example.org/"),
        ("https://example.org/?sid=7&sessions=2", "https://example.org/?sid=7&sessions=2"),
    ],
)
def test_normalising_reaches_a_fixed_point(written, normal):
    assert normalise_url(written) == normal
    assert normalise_url(normal) == normal


@pytest.mark.parametrize(
    "url", ["", "/a", "example.org", "http://[bad", "file:///a", "dns:example.org", "http://\ud800"]
)
def test_only_absolute_web_addresses_are_accepted(url):
    with pytest.raises(ValueError, match="not an absolute http"):
        normalise_url(url)


@pytest.mark.parametrize("path", ["a" * MAX_URL_LENGTH, "é" * (MAX_URL_LENGTH // 2)], ids="ae")
def test_length_is_limited_before_and_after_escaping(path):
    with pytest.raises(ValueError, match="limit"):
        normalise_url(f"https://example.org/{path}")


@pytest.mark.parametrize(
    ("href", "target"),
    [
        ("/c/d.html", "https://example.org/c/d.html"),
        ("/c/../d", "https://example.org/d"),
        ("c?utm_term=x#y", "https://example.org/a/c"),
        ("//other.example/c", "https://other.example/c"),
        ("javascript:go()", None),
        ("mailto:desk@example.org", None),
        ("http://[bad", None),
    ],
)
def test_resolving(href, target):
    assert resolver("https://example.org/a/b")(href) == target


@pytest.mark.parametrize("base", ["https://example.org/", "http://example.org:81/a/b?c=/d"])
def test_the_shortcut_for_plain_links_agrees_with_the_url_standard(base):
    pieces = "/ / / . .. a B 1 0x - _ ~ + , = & ? % %2e %7e : @ ; xn-- .org http:// https://a.org"
    chance, resolve = random.Random(0), resolver(base)
    for _ in range(20_000):
        start = chance.choice(["", "/", "http://"])
        href = start + "".join(chance.choices(pieces.split(), k=chance.randint(0, 6)))
        expected = None
        with suppress(ValueError):
            expected = normalise_url(ada_url.join_url(base, href))
        assert resolve(href) == expected, href


def test_matching_ignores_scheme_www_and_folder_endings_but_not_the_query():
    same = ["http://www.a.example/b", "https://a.example/b/", "https://a.example/b/index.php"]
    assert {match_key(url) for url in same} == {"a.example/b"}
    assert match_key("https://a.example/b/?id=1") == "a.example/b?id=1"


@pytest.mark.parametrize(
    ("url", "site", "owner"),
    [
        ("https://www.example.org:8443/", "example.org", "example.org"),
        ("https://shop.example.co.uk/", "shop.example.co.uk", "example.co.uk"),
        ("https://one.github.io/", "one.github.io", "one.github.io"),
        ("https://a.b.example/", "a.b.example", "b.example"),
        ("http://192.0.2.7:81/", "192.0.2.7", "192.0.2.7"),
        ("http://[2001:db8::1]:81/", "[2001:db8::1]", "[2001:db8::1]"),
    ],
)
def test_site_and_owner(url, site, owner):
    assert (site_of(url), owner_of(site)) == (site, owner)


def test_path_leaves_out_the_query():
    assert path_of("http://a/b/c?d=/e") == "/b/c"


@pytest.mark.parametrize(
    ("ending", "kept"),
    [
        *((kept, kept) for kept in ("#!/maps", "#/maps?page=2", "#!maps", "?a=1#/b", "?cfid=12")),
        *((kept, kept) for kept in ("?session_id=2023", "?SessionID=2023-24-regular-session")),
        *((dropped, "") for dropped in ("#top", "#!", "#/", "#!/", "#a#/b", "?cfid=12&cftoken=7")),
        ("?session_id=9f86d081884c7d65", ""),
        ("?sessionid=123e4567-e89b-42d3-a456-426614174000", ""),
        ("?sessionId=k3j4h5g6f7", ""),
    ],
)
def test_routes_and_short_session_ids_tell_pages_apart(ending, kept):
    url = normalise_url("https://a.example/" + ending)
    assert url == "https://a.example/" + kept
    assert (match_key(url) == "a.example") == (not kept)
