#include "base/bits.h"

#include "base/memory.h"

void bits_fill(uint64_t *words, uint64_t from, uint64_t to, bool value) {
    for (uint64_t at = from; at < to; at += WORD_BITS - at % WORD_BITS) {
        uint64_t mask = bits_low(to - at) << at % WORD_BITS;
        uint64_t *word = &words[at / WORD_BITS];
        *word = value ? *word | mask : *word & ~mask;
    }
}

uint64_t bits_find(const uint64_t *words, uint64_t from, uint64_t to, bool value) {
    for (uint64_t at = from; at < to; at += WORD_BITS - at % WORD_BITS) {
        uint64_t found = (value ? words[at / WORD_BITS] : ~words[at / WORD_BITS]) >> at % WORD_BITS;
        if (found)
            return MIN(at + (uint64_t)__builtin_ctzll(found), to);
    }
    return to;
}
