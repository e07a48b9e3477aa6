"""The compiled twin of `PieceWeights` in `../forms/pieces.py`. A piece is known by its hash.

Without it, parsing pages with forms takes about a tenth longer.
"""

from libc.math cimport sqrt
from libcpp.algorithm cimport sort

include "unicode.pxi"


cdef struct Slot:
    uint64_t piece  # 0 if the slot is free.
    double weight


cdef class PieceWeights:
    """A weight for each known piece."""

    cdef vector[Slot] slots

    def __cinit__(self, weights):
        cdef Characters text
        cdef vector[uint32_t] codes
        cdef uint64_t key
        self.slots.resize(2 << len(weights).bit_length())
        for piece, weight in weights.items():
            text = characters_of(piece)
            codes = [code_at(text, at) for at in range(text.size)]
            key = hash_of(codes.data(), codes.size())
            self.slot_of(key)[0] = Slot(key, weight)

    def score(self, words):
        """Return the sum of the pieces' weights, over the square root of their number."""
        cdef Characters text
        cdef vector[uint32_t] marked
        cdef vector[uint64_t] pieces
        cdef Py_ssize_t at, distinct = 0
        cdef double total = 0
        for word in words:
            text = characters_of(word)
            marked.assign(text.size + 2, c">")
            marked[0] = c"<"
            for at in range(text.size):
                marked[at + 1] = code_at(text, at)
            for at in range(max(1, text.size - 2)):
                pieces.push_back(hash_of(&marked[at], min(5, text.size + 2)))
        sort(pieces.begin(), pieces.end())
        for at in range(<Py_ssize_t>pieces.size()):
            if not at or pieces[at] != pieces[at - 1]:
                total += self.slot_of(pieces[at]).weight
                distinct += 1
        return total / sqrt(distinct or 1)

    cdef Slot* slot_of(self, uint64_t piece) noexcept:
        """Return the piece's slot, or the free one where it would go."""
        cdef size_t last = self.slots.size() - 1, at = (piece >> 32) & last
        while self.slots[at].piece and self.slots[at].piece != piece:
            at = (at + 1) & last
        return &self.slots[at]
