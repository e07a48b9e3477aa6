# Reading an element's attributes as libxml2 gives them: names and values in turn, then a NULL.

from libc.string cimport strcmp, strlen
from libcpp.string cimport npos, string


cdef const char* value_of(const char** attributes, const char* name) noexcept:
    """Return an attribute's value, or NULL if there is no such attribute."""
    while attributes and attributes[0]:
        if attributes[0][0] == name[0] and not strcmp(attributes[0], name):
            return attributes[1] if attributes[1] else <const char*>b""
        attributes += 2
    return NULL


cdef bint may_hold_any(const char* value, tuple words) except -1:
    """Whether a value, in lower case, holds one of some words. If it is not ASCII, it may."""
    cdef string lowered = value
    cdef size_t at
    for at in range(lowered.size()):
        if lowered[at] & 0x80:
            return True
        if c"A" <= lowered[at] <= c"Z":
            lowered[at] += 32
    for word in words:
        if lowered.find(<const char*><str>word) != npos:
            return True
    return False


cdef int pack(const char** attributes, string& packed) except -1:
    """Append the attributes, which libxml2 frees after their event. A NUL ends each text."""
    while attributes and attributes[0]:
        packed.append(attributes[0], strlen(attributes[0]) + 1)
        if attributes[1]:
            packed.append(attributes[1])
        packed.push_back(0)
        attributes += 2
    return 0


cdef dict unpack(string& packed, size_t start, size_t end):
    """Return the attributes that `pack` wrote from `start` to `end`."""
    cdef const char* name = packed.c_str() + start
    cdef const char* value
    cdef dict attributes = {}
    while name < packed.c_str() + end:
        value = name + strlen(name) + 1
        attributes[<str>name] = <str>value
        name = value + strlen(value) + 1
    return attributes
