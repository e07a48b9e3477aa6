"""The compiled twin of `join_passages` in `../text.py`."""

from cpython cimport array
from libcpp.algorithm cimport lower_bound, upper_bound

include "unicode.pxi"


def join_passages(markup, Py_ssize_t start, Py_ssize_t end, int lowest, int highest, separator):
    """Join the passages in a range of chunks whose location is from `lowest` to `highest`."""
    whole = markup.text
    cdef Characters text = characters_of(whole), between = characters_of(separator)
    cdef array.array offsets = markup.offsets, passage_starts = markup.passage_starts
    cdef bytearray locations = markup.passage_locations
    start, end = max(start, 0), min(end, len(offsets) - 1)
    if start >= end:
        return ""
    cdef long long* starts = passage_starts.data.as_longlongs
    cdef Py_ssize_t first = upper_bound(starts, starts + len(passage_starts), start) - starts - 1
    cdef Py_ssize_t last = lower_bound(starts, starts + len(passage_starts), end) - starts - 1
    cdef Py_ssize_t at
    cdef vector[uint32_t] joined
    cdef bint is_first = True
    for at in range(first, last + 1):
        if lowest <= <int>locations[at] <= highest:
            if not is_first:
                copy(between, 0, between.size, joined)
            copy(
                text,
                offsets.data.as_longlongs[start if at == first else starts[at]],
                offsets.data.as_longlongs[end if at == last else starts[at + 1]],
                joined,
            )
            is_first = False
    return as_text(joined)


cdef int copy(Characters text, Py_ssize_t start, Py_ssize_t end, vector[uint32_t]& codes) except -1:
    cdef Py_ssize_t at, size = max(0, min(end, text.size) - start), before = codes.size()
    codes.resize(before + size)
    for at in range(size):
        codes[before + at] = code_at(text, start + at)
    return 0
