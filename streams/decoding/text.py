"""What counts as HTML, and text that is safe to store."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")


def valid_unicode(text: str) -> str:
    """Replace lone surrogates, which JSON escapes and file names allow and UTF-8 does not."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def to_utf8(text: str) -> bytes:
    """Encode text, replacing lone surrogates only if that fails, as a search for them is slow."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return valid_unicode(text).encode()


def media_type(content_type: str) -> str | None:
    # Some servers send the header twice, and some crawlers join the two with a comma.
    return re.split("[;,]", content_type, maxsplit=1)[0].strip().lower() or None


def charset_of(content_type: str) -> str | None:
    found = re.search(r"""charset\s*=\s*["']?([\w.:-]{1,40})""", content_type, re.I | re.ASCII)
    return found[1].lower() if found else None


def is_html(media_type: str | None) -> bool:
    return media_type in ("text/html", "application/xhtml+xml")
