# Reading a string's characters where they lie, and making a string of such characters.

from cpython.unicode cimport (
    PyUnicode_4BYTE_KIND,
    PyUnicode_DATA,
    PyUnicode_FromKindAndData,
    PyUnicode_KIND,
    PyUnicode_READ,
)
from libc.stdint cimport uint32_t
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


cdef str as_text(vector[uint32_t]& codes):
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, codes.data(), codes.size())
