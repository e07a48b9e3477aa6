"""The compiled twins of `count_words` and `one_line` in `../words.py`."""

from cpython.unicode cimport Py_UNICODE_ISSPACE

from formgrove.models.pages import words

include "unicode.pxi"

cdef size_t LONGEST_WORD = words.LONGEST_WORD


def count_words(text):
    """Count what `split_words` returns."""
    cdef Characters characters = characters_of(text)
    cdef Py_ssize_t at, size = characters.size
    cdef uint32_t code
    cdef vector[uint32_t] letters
    cdef bint is_ascii = True
    cdef dict runs = {}
    cdef list others = []
    for at in range(size + 1):
        code = code_at(characters, at) if at < size else 32
        if 97 <= code | 32 <= 122:
            letters.push_back(code | 32)
        elif code > 127 and not Py_UNICODE_ISSPACE(code) and not 0xD800 <= code <= 0xDFFF:
            letters.push_back(code)
            is_ascii = False
        elif letters.size():
            if not is_ascii or 1 < letters.size() <= LONGEST_WORD:
                run = as_text(letters)
                count = runs.get(run, 0)
                runs[run] = count + 1
                if not (is_ascii or count):
                    others.append(run)
            letters.clear()
            is_ascii = True
    return with_words_of(runs, others) if others else runs


cdef dict with_words_of(dict runs, list others):
    """Replace each run that is not ASCII by its words."""
    cdef list found = words.words_of_runs(others)
    cdef dict counts = {}
    cdef Py_ssize_t done = 0
    for run, count in runs.items():
        if done < len(others) and run is others[done]:
            for word in found[done]:
                counts[word] = counts.get(word, 0) + count
            done += 1
        else:
            counts[run] = counts.get(run, 0) + count
    return counts


def one_line(text, size_t limit=200):
    """Collapse white space and cut to `limit` characters."""
    cdef Characters characters = characters_of(text)
    cdef Py_ssize_t at, size = characters.size
    cdef uint32_t code
    cdef vector[uint32_t] line
    cdef bint is_after_space = False
    line.reserve(min(<size_t>size, limit) + 1)
    for at in range(size):
        code = code_at(characters, at)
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
