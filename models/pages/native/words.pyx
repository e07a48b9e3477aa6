"""The compiled twins of `split_words`, `count_words` and `one_line` in `../words.py`."""

from formgrove.models.pages import words as python

include "unicode.pxi"

cdef size_t LONGEST_WORD = python.LONGEST_WORD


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
    cdef Run run
    cdef Characters characters = characters_of(text)
    cdef dict runs = {}
    cdef list others = []
    run.end = 0
    while read_run(characters, run):
        letters = as_text(run.letters)
        size = len(runs)
        count = runs.setdefault(letters, 1)
        if len(runs) == size:
            runs[letters] = count + 1
        elif not run.is_ascii:
            others.append(letters)
    return with_words_of(runs, others) if others else runs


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


cdef dict with_words_of(dict runs, list others):
    """Replace each run that is not ASCII by its words."""
    cdef list found = python.words_of_runs(others)
    cdef dict counts = {}
    cdef Py_ssize_t done = 0
    for run, count in runs.items():
        if done < len(others) and run is others[done]:
            for word in found[done]:
                counts[word] = counts.get(word, 0) + count
            done += 1
        else:
            size = len(counts)
            before = counts.setdefault(run, count)
            if len(counts) == size:
                counts[run] = before + count
    return counts
