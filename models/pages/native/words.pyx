"""The compiled twins of `split_words`, `count_words` and `one_line` in `../words.py`."""

cimport cython
from libc.string cimport memcmp

import random

from formgrove.models.pages import words as python

include "unicode.pxi"

cdef size_t LONGEST_WORD = python.LONGEST_WORD
cdef uint64_t SEED = random.getrandbits(64)  # So that no page can be made of words that collide.


def split_words(text):
    """Return the words of `text` in lower case and in order."""
    cdef Run run
    cdef Characters characters = characters_of(text)
    cdef list words = []
    run.end = 0
    while read_run(characters, run):
        if run.is_ascii:
            words.append(as_text(run.letters))
        else:
            words += python.words_of_runs([as_text(run.letters)])[0]
    return words


def count_words(text):
    """Count what `split_words` returns."""
    cdef RunCounter runs = RunCounter(text)
    cdef list others = [runs.text_of(run) for run in runs.distinct if not run.is_ascii]
    words_of_others = iter(python.words_of_runs(others) if others else ())
    cdef dict counts = {}
    for run in runs.distinct:
        if run.is_ascii:
            add(counts, runs.text_of(run), run.count)
        else:
            for word in next(words_of_others):
                add(counts, word, run.count)
    return counts


def one_line(text, size_t limit=200):
    """Collapse white space and cut to `limit` characters."""
    cdef Characters characters = characters_of(text)
    return line_of(characters, 0, characters.size, limit)


cdef cppclass Run:
    vector[uint32_t] letters
    Py_ssize_t end
    bint is_ascii


cdef bint read_run(Characters text, Run& run) except -1:
    """Read the next run of characters that is a word or may hold some, if there is one."""
    cdef uint32_t code
    run.letters.clear()
    run.is_ascii = True
    while run.end <= text.size:
        code = code_at(text, run.end) if run.end < text.size else 32
        run.end += 1
        if 97 <= code | 32 <= 122:
            run.letters.push_back(code | 32)
        elif code > 127 and not parts_words(code):
            run.letters.push_back(code)
            run.is_ascii = False
        elif not run.is_ascii or 1 < run.letters.size() <= LONGEST_WORD:
            return True
        else:
            run.letters.clear()
    return False


cdef inline bint parts_words(uint32_t code) noexcept:
    is_punctuation = 0x2018 <= code <= 0x2026 or code in (0xA9, 0xAB, 0xB7, 0xBB, 0x2013, 0x2014)
    return is_punctuation or Py_UNICODE_ISSPACE(code) or 0xD800 <= code <= 0xDFFF


cdef struct Counted:
    size_t start, size, count
    bint is_ascii


@cython.final
cdef class RunCounter:
    """A text's distinct runs in order, counted in a hash table, so that a repeat makes no `str`."""

    cdef vector[uint32_t] letters
    cdef vector[Counted] distinct
    cdef vector[uint32_t] slots  # Each is 0, or 1 more than an index in `distinct`.

    def __init__(self, text):
        cdef Run run
        cdef Characters characters = characters_of(text)
        cdef uint32_t* slot
        # A run and the space after it take two characters, so half of the slots stay free.
        self.slots.resize(1 << int(characters.size + 1).bit_length())
        run.end = 0
        while read_run(characters, run):
            slot = self.slot_of(run.letters)
            if not slot[0]:
                self.distinct.push_back(
                    Counted(self.letters.size(), run.letters.size(), 0, run.is_ascii)
                )
                self.letters.insert(self.letters.end(), run.letters.begin(), run.letters.end())
                slot[0] = self.distinct.size()
            self.distinct[slot[0] - 1].count += 1

    cdef str text_of(self, Counted run):
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, &self.letters[run.start], run.size)

    cdef uint32_t* slot_of(self, vector[uint32_t]& letters) noexcept:
        """Return a run's slot, or the free one where it would go."""
        cdef size_t last = self.slots.size() - 1, size = letters.size()
        cdef size_t at = hash_of(letters.data(), size, SEED) >> 32 & last
        cdef Counted* known
        while self.slots[at]:
            known = &self.distinct[self.slots[at] - 1]
            if known.size == size and not memcmp(&self.letters[known.start], &letters[0], 4 * size):
                break
            at = (at + 1) & last
        return &self.slots[at]


cdef int add(dict counts, word, count) except -1:
    cdef Py_ssize_t size = len(counts)
    before = counts.setdefault(word, count)
    if len(counts) == size:
        counts[word] = before + count
    return 0
