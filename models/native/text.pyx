"""The compiled twin of `join_passages` in `../html/text.py`.

Without it, parsing takes a sixth longer.
"""

from cpython cimport array
from cpython.unicode cimport PyUnicode_WRITE
from libcpp.algorithm cimport lower_bound, upper_bound
from libcpp.string cimport string

include "unicode.pxi"


def join_passages(markup, Py_ssize_t start, Py_ssize_t end, int lowest, int highest, bint spaced):
    """Join the passages in a range of chunks whose location is from `lowest` to `highest`."""
    whole = markup.text
    cdef Characters text = characters_of(whole)
    cdef array.array offsets = markup.offsets, passage_starts = markup.passage_starts
    cdef bytearray locations = markup.passage_locations
    start, end = max(start, 0), min(end, len(offsets) - 1)
    if start >= end:
        return ""
    cdef long long* starts = passage_starts.data.as_longlongs
    cdef Py_ssize_t first = upper_bound(starts, starts + len(passage_starts), start) - starts - 1
    cdef Py_ssize_t last = lower_bound(starts, starts + len(passage_starts), end) - starts - 1
    cdef Py_ssize_t at, opening, closing
    cdef string joined  # With as many bytes to a character as `text` has.
    cdef bint is_first = True
    for at in range(first, last + 1):
        if lowest <= <int>locations[at] <= highest:
            if spaced and not is_first:
                joined.append(<size_t>text.kind, <char>0)
                PyUnicode_WRITE(text.kind, &joined[joined.size() - text.kind], 0, c" ")
            opening = offsets.data.as_longlongs[start if at == first else starts[at]]
            closing = offsets.data.as_longlongs[end if at == last else starts[at + 1]]
            if opening < min(closing, text.size):
                joined.append(
                    <const char*>text.data + opening * text.kind,
                    (min(closing, text.size) - opening) * text.kind,
                )
            is_first = False
    return PyUnicode_FromKindAndData(text.kind, joined.data(), joined.size() // text.kind)
