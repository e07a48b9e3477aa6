"""When two forms are the same source."""

import hashlib
import json

from formgrove.models.pages.features import Field
from formgrove.models.pages.words import split_words
from formgrove.models.urls import match_key, path_of, site_of

SOURCE_KEY_VERSION = 1


def source_keys(url: str, action: str | None, fields: list[Field]) -> tuple[str, str]:
    """Return `Form.key` and `Form.addressed_key` for a form on the page at `url`.

    One page can't tell a form that posts back to whichever page it is on from a site-wide box
    seen on its own results page. Such a form gets both keys, and the site's other pages decide.
    """
    if action is None:
        return _key(url, "", fields), ""
    addressed = _key(url, _plain_path(action), fields)
    if _plain_path(action) == _plain_path(url):
        return _key(url, "", fields), addressed
    return addressed, ""


def _plain_path(url: str) -> str:
    return match_key("http://site" + path_of(url))


def _key(url: str, action_path: str, fields: list[Field]) -> str:
    # Labels count by their words, so that "Search 1,204 jobs" survives a new total.
    asked = sorted({(f.name, f.type, " ".join(split_words(f.label))) for f in fields if f.asks})
    identity = json.dumps([site_of(url), action_path, asked])
    return hashlib.blake2b(identity.encode(), digest_size=12).hexdigest()
