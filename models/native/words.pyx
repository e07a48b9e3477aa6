"""The compiled twin of `count_words` in `../html/words.py`.

Without it, parsing manuals takes a quarter longer.
"""

import random

from formgrove.models.html import words as python

include "unicode.pxi"

cdef extern from "Python.h":
    str PyUnicode_New(Py_ssize_t size, Py_UCS4 highest)

cdef Py_ssize_t LONGEST_WORD = python.LONGEST_WORD
cdef uint64_t SEED = random.getrandbits(64)  # So that no page can be made of words that collide.


def count_words(text):
    """Count what `split_words` returns."""
    cdef Characters characters = characters_of(text)
    cdef vector[Run] runs = distinct_runs(characters)
    cdef list others = [text_of(characters, run) for run in runs if not run.is_ascii]
    words_of_others = iter(python.words_of_runs(others) if others else ())
    cdef dict counts = {}
    for run in runs:
        if run.is_ascii:
            add(counts, text_of(characters, run), run.count)
        else:
            for word in next(words_of_others):
                add(counts, word, run.count)
    return counts


cdef struct Run:
    Py_ssize_t start, end, count
    uint64_t hash
    bint is_ascii


cdef inline bint read_run(Characters text, Run& run) noexcept:
    """Move on to the next run of characters that is a word or may hold some, if there is one."""
    cdef uint32_t code
    cdef uint64_t mixed = SEED
    cdef Py_ssize_t at, start = run.end
    cdef bint is_ascii = True
    for at in range(start, text.size + 1):
        code = code_at(text, at)  # A NUL follows the last character.
        if is_ascii_letter(code):
            mixed = mix(mixed, code | 32)
        elif code > 127 and not parts_words(code):
            mixed, is_ascii = mix(mixed, code), False
        elif not is_ascii or 1 < at - start <= LONGEST_WORD:
            run.start, run.end, run.hash, run.is_ascii = start, at, mixed, is_ascii
            return True
        else:
            start, mixed = at + 1, SEED
    return False


cdef inline bint is_ascii_letter(uint32_t code) noexcept:
    return 97 <= code | 32 <= 122


cdef inline bint parts_words(uint32_t code) noexcept:
    is_punctuation = 0x2018 <= code <= 0x2026 or code in (0xA9, 0xAB, 0xB7, 0xBB, 0x2013, 0x2014)
    return is_punctuation or Py_UNICODE_ISSPACE(code) or 0xD800 <= code <= 0xDFFF


cdef inline uint32_t lowered_at(Characters text, Py_ssize_t at) noexcept:
    """Return a run's character, in lower case if it is ASCII."""
    cdef uint32_t code = code_at(text, at)
    return code | 32 if code < 128 else code


cdef str text_of(Characters text, Run& run):
    cdef Py_ssize_t at
    cdef vector[uint32_t] codes
    if run.is_ascii:
        word = PyUnicode_New(run.end - run.start, 127)
        for at in range(run.start, run.end):
            (<char*>PyUnicode_DATA(word))[at - run.start] = lowered_at(text, at)
        return word
    for at in range(run.start, run.end):
        codes.push_back(lowered_at(text, at))
    return as_text(codes)


cdef vector[Run] distinct_runs(Characters text) except *:
    """Return a text's distinct runs in order, counted in a hash table, which makes no `str`."""
    cdef Run run = Run(0, 0, 0, 0, True)
    cdef vector[Run] runs
    cdef vector[uint32_t] slots  # Each is 0, or 1 more than an index in `runs`.
    cdef uint32_t* slot
    cdef size_t at
    while read_run(text, run):
        if 2 * runs.size() >= slots.size():
            slots.assign(max(<size_t>256, 4 * slots.size()), 0)
            for at in range(runs.size()):
                slot_of(text, runs[at], runs, slots)[0] = at + 1
        slot = slot_of(text, run, runs, slots)
        if not slot[0]:
            runs.push_back(run)
            slot[0] = runs.size()
        runs[slot[0] - 1].count += 1
    return runs


cdef inline uint32_t* slot_of(
    Characters text, Run& run, vector[Run]& runs, vector[uint32_t]& slots
) noexcept:
    """Return a run's slot, or the free one where it would go."""
    cdef size_t last = slots.size() - 1, at = run.hash >> 32 & last
    while slots[at] and not are_alike(text, run, runs[slots[at] - 1]):
        at = (at + 1) & last
    return &slots[at]


cdef inline bint are_alike(Characters text, Run& one, Run& other) noexcept:
    cdef Py_ssize_t at
    if one.hash != other.hash or one.end - one.start != other.end - other.start:
        return False
    for at in range(one.end - one.start):
        if lowered_at(text, one.start + at) != lowered_at(text, other.start + at):
            return False
    return True


cdef int add(dict counts, word, count) except -1:
    cdef Py_ssize_t size = len(counts)
    before = counts.setdefault(word, count)
    if len(counts) == size:
        counts[word] = before + count
    return 0
