// Bit 0 is the lowest bit of the first word. A range is handled a word at a time.
#include "base/bits.h"

#include "base/memory.h"

static uint64_t start_of_next_word(uint64_t bit) {
    return bit - bit % WORD_BITS + WORD_BITS;
}

void bits_fill(uint64_t *words, uint64_t from, uint64_t to, bool value) {
    for (uint64_t at = from; at < to; at = start_of_next_word(at)) {
        uint64_t mask = bits_low(to - at) << (at % WORD_BITS);
        uint64_t *word = &words[at / WORD_BITS];
        *word = value ? *word | mask : *word & ~mask;
    }
}

uint64_t bits_find(const uint64_t *words, uint64_t from, uint64_t to, bool value) {
    for (uint64_t at = from; at < to; at = start_of_next_word(at)) {
        uint64_t word = words[at / WORD_BITS];
        uint64_t matches = (value ? word : ~word) >> (at % WORD_BITS);
        if (matches)
            return MIN(at + (uint64_t)__builtin_ctzll(matches), to);
    }
    return to;
}
