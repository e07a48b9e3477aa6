"""The compiled twin of `signs_in` in `../bot_checks.py`."""

from libc.stdint cimport uint32_t
from libc.string cimport memcmp, memcpy


def signs_in(bytes source not None, tuple signs not None):
    """Return the signs, each of four bytes or more, that occur in the source."""
    cdef bytearray begins_a_sign = bytearray(1 << 14)
    cdef unsigned char* marks = begins_a_sign
    cdef const char* text = source
    cdef Py_ssize_t at, size = len(source)
    cdef bytes sign
    cdef set found = set()
    for sign in signs:
        if len(sign) < 4:
            raise ValueError(f"{sign!r} is too short for a sign")
        marks[hash_of_four(sign)] = True
    for at in range(size - 3):
        if marks[hash_of_four(text + at)]:
            for sign in signs:
                if text[at] == (<const char*>sign)[0] and at + len(sign) <= size:
                    if not memcmp(text + at, <const char*>sign, len(sign)):
                        found.add(sign)
    return found


cdef inline uint32_t hash_of_four(const char* at) noexcept:
    cdef uint32_t four
    memcpy(&four, at, 4)
    return <uint32_t>(four * 2654435761U) >> 18
