"""The compiled twin of `distinct_links` in `../pages/links.py`.

Without it, parsing manuals takes nearly a tenth longer.
"""

from cpython cimport array
from libc.string cimport strchr, strncmp

from formgrove.models import urls
from formgrove.models.pages import links as python
from formgrove.models.pages.features import Link
from formgrove.models.html.markup import MOST_CHUNKS_READ

include "unicode.pxi"

cdef Py_ssize_t MOST_CHUNKS = MOST_CHUNKS_READ, LONGEST_URL = urls.MAX_URL_LENGTH
cdef size_t LONGEST_ANCHOR = python.LONGEST_ANCHOR


def distinct_links(markup, url, resolve):
    """Return a link for each target, and for each of `markup.links` its place among those."""
    whole = markup.text
    cdef Characters text = characters_of(whole)
    cdef array.array offsets = markup.offsets
    cdef Py_ssize_t start, end, n_chunks = len(offsets) - 1
    cdef list links = [], places = []
    cdef dict place_of_url = {None: None, url: None}, place_of_href = {"": None}
    origin, folder = resolve("/")[:-1], resolve("a")[:-1]
    for element in markup.links:
        href = without_fragment(element.href)
        if href not in place_of_href:
            target = plain_target(href, origin, folder) or python.target_of(href, url, resolve)
            if target not in place_of_url:
                place_of_url[target] = len(links)
                links.append(Link(target, "", True))
            place_of_href[href] = place_of_url[target]
        place = place_of_href[href]
        places.append(place)
        if place is not None:
            link, margin = links[place], element.margin
            if margin is None or margin.holds_content:
                link.in_margin = False
            if not link.anchor:
                start, end = element.start, element.end
                if not 0 <= end <= start + MOST_CHUNKS:
                    end = min(start + MOST_CHUNKS, n_chunks)
                start, end = offsets.data.as_longlongs[start], offsets.data.as_longlongs[end]
                link.anchor = line_of(text, start, end, LONGEST_ANCHOR)
    return links, places


cdef str without_fragment(str href):
    cdef Py_ssize_t at = href.find("#")
    if at < 0:
        return href
    return python.without_fragment(href) if href[at + 1 : at + 2] in "!/" else href[:at]


cdef plain_target(str href, str origin, str folder):
    """Resolve a link as `urls.resolver` does, if it needs no parsing. Else None."""
    if len(href) > LONGEST_URL:
        return None
    cdef Py_ssize_t at = href.find("?")
    if at < 0:
        return plain_address(href, origin, folder)
    if at and is_plain_query(href[at:]) and (address := plain_address(href[:at], origin, folder)):
        return urls.tidy(address + href[at:])
    return None


cdef plain_address(str href, str origin, str folder):
    if href.startswith("//"):
        href = origin[: origin.index("/")] + href
    cdef const char* path = href
    if not strncmp(path, b"http://", 7) or not strncmp(path, b"https://", 8):
        path = after_plain_host(strchr(path, c"/") + 2)
        return href if path and is_plain_path(path) else None
    if path[0] == c"/":
        return origin + href if is_plain_path(path) else None
    cdef Py_ssize_t end = len(folder), root = len(origin) + 1
    if "/." in folder or "%" in folder:  # A parser might change the folder.
        return None
    if not strncmp(path, b"./", 2):
        path += 2
    while not strncmp(path, b"../", 3):
        end, path = max(root, folder.rfind("/", 0, end - 1) + 1), path + 3
    return folder[:end] + <str>path if path[0] != c"/" and is_plain_path(path) else None


cdef const char* after_plain_host(const char* at) noexcept:
    """Pass labels of small letters, digits and hyphens, then one of letters. Else return NULL."""
    cdef const char* label
    cdef bint is_letters, has_dot = False
    while strncmp(at, b"xn--", 4):
        label, is_letters = at, True
        while c"a" <= at[0] <= c"z" or c"0" <= at[0] <= c"9" or at[0] == c"-":
            is_letters &= at[0] >= c"a"
            at += 1
        if at == label:
            break
        if at[0] != c".":
            return at if at[0] == c"/" and has_dot and is_letters else NULL
        at, has_dot = at + 1, True
    return NULL


cdef bint is_plain_query(str query) except -1:
    """Whether no character needs an escape, or starts a fragment."""
    cdef Py_UCS4 code
    for code in query:
        if not 0x20 < code < 0x7F or code in "\"#<>'":
            return False
    return True


cdef bint is_plain_path(const char* at) noexcept:
    """Whether no segment is empty, starts with a dot or needs an escape."""
    cdef char previous = 0
    while at[0]:
        if at[0] == c"/":
            if previous == c"/":
                return False
        elif at[0] == c".":
            if previous == c"/" or not previous:
                return False
        elif not (c"a" <= at[0] | 32 <= c"z" or c"0" <= at[0] <= c"9" or at[0] in b"_~-"):
            if not previous or at[0] not in b"+,=":
                return False
        previous, at = at[0], at + 1
    return True
