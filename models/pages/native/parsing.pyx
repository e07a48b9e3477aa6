"""The compiled twin of `mark_end_tags` in `../parsing.py`."""

from libc.string cimport memchr
from libcpp.string cimport string

from formgrove.models.pages import tags

cdef bytes OPENING = b"<wbr %b=" % tags.END_TAG_MARKER.encode()
cdef tuple TELLING_TAGS = tuple(tag.encode() for tag in tags.TELLING_TAGS)
cdef bytes INITIALS = bytes(tag[0] for tag in TELLING_TAGS)


def mark_end_tags(bytes html not None):
    """Put a marker before each end tag of `TELLING_TAGS`. Return the HTML, and their number."""
    cdef const char* copied = html
    cdef const char* end = copied + len(html)
    cdef const char* at = copied
    cdef string marked
    cdef size_t size, n_markers = 0
    while True:
        at = <const char*>memchr(at, c"<", end - at)
        if not at:
            break
        size = telling_tag_at(at + 2, end) if at[1] == c"/" else 0  # A NUL follows the last byte.
        if size:
            marked.append(copied, at - copied).append(<const char*>OPENING).append(at + 2, size)
            marked.append(b" />")
            copied, n_markers = at, n_markers + 1
        at += 1
    if not n_markers:
        return html, 0
    marked.append(copied, end - copied)
    return <bytes>marked, n_markers


cdef size_t telling_tag_at(const char* name, const char* end) except? 0:
    """Return the size of the name if it is a telling tag's, in any case, and else 0."""
    cdef size_t at, size
    cdef const char* tag
    if not memchr(<const char*>INITIALS, name[0] | 32, len(INITIALS)):
        return 0
    for encoded in TELLING_TAGS:
        tag, size, at = <bytes>encoded, len(<bytes>encoded), 0
        if name + size < end:
            while at < size and name[at] | 32 == tag[at]:
                at += 1
            if at == size and name[size] in b" \t\n\r\f\v>":
                return size
    return 0
