# Reading a string's characters where they lie, and making a string of such characters.

from cpython.unicode cimport (
    Py_UNICODE_ISSPACE,
    PyUnicode_4BYTE_KIND,
    PyUnicode_DATA,
    PyUnicode_FromKindAndData,
    PyUnicode_KIND,
    PyUnicode_READ,
)
from libc.stdint cimport uint32_t, uint64_t
from libcpp.vector cimport vector


cdef struct Characters:
    int kind
    void* data
    Py_ssize_t size


cdef Characters characters_of(text) except *:
    """The result is valid for as long as `text` lives."""
    if not isinstance(text, str):
        raise TypeError(f"expected str, not {type(text).__name__}")
    cdef Py_ssize_t size = len(<str>text)
    return Characters(PyUnicode_KIND(text), PyUnicode_DATA(text), size)


cdef inline uint32_t code_at(Characters& text, Py_ssize_t at) noexcept:
    return PyUnicode_READ(text.kind, text.data, at)


cdef str line_of(Characters text, Py_ssize_t start, Py_ssize_t end, size_t limit):
    """Return a part of a text with its white space collapsed, cut to `limit` characters."""
    cdef Py_ssize_t at
    cdef uint32_t code
    cdef vector[uint32_t] line
    cdef bint is_after_space = False
    end = min(end, text.size)
    line.reserve(min(<size_t>max(end - start, 0), limit) + 1)
    for at in range(start, end):
        code = code_at(text, at)
        if Py_UNICODE_ISSPACE(code):
            is_after_space = not line.empty()
        elif line.size() < limit:
            if is_after_space:
                line.push_back(32)
            line.push_back(code)
            is_after_space = False
        else:
            break
    line.resize(min(line.size(), limit))
    return as_text(line)


cdef str as_text(vector[uint32_t]& codes):
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, codes.data(), codes.size())


cdef uint64_t hash_of(const uint32_t* codes, size_t size) noexcept:
    """Return a hash that is never 0."""
    cdef uint64_t mixed = size
    cdef size_t at
    for at in range(size):
        mixed = mix(mixed, codes[at])
    return mixed | 1


cdef inline uint64_t mix(uint64_t mixed, uint32_t code) noexcept:
    """Add a character to a hash. Its high bits are the best mixed."""
    return (mixed ^ mixed >> 29 ^ code) * 0x9E3779B97F4A7C15ULL
