// Ranges of bits in an array of words, which the caller owns. A range runs from `from` up to `to`.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WORD_BITS = 64 };

static inline size_t bits_words(uint64_t count) {
    return (size_t)(count / WORD_BITS + 1);
}

// A word whose lowest `count` bits are ones.
static inline uint64_t bits_low(uint64_t count) {
    return count < WORD_BITS ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

void bits_fill(uint64_t *words, uint64_t from, uint64_t to, bool value);

// The first bit of the range that has the value, or `to` if none has.
uint64_t bits_find(const uint64_t *words, uint64_t from, uint64_t to, bool value);

// Sets short ranges of bits in words that other threads may be setting too. It gathers the ranges
// that fall in one word. It is ready when zeroed, and must be flushed at the end.
typedef struct {
    uint64_t *word;
    uint64_t ones;
} BitsWriter;

static inline void bits_writer_flush(const BitsWriter *writer) {
    if (writer->word && ~__atomic_load_n(writer->word, __ATOMIC_RELAXED) & writer->ones)
        __atomic_fetch_or(writer->word, writer->ones, __ATOMIC_RELAXED);
}

static inline void bits_writer_add(BitsWriter *writer, uint64_t *words, uint32_t from,
                                   uint32_t count) {
    for (uint32_t taken; count; from += taken, count -= taken) {
        uint32_t room = WORD_BITS - from % WORD_BITS;
        taken = count < room ? count : room;
        if (writer->word != words + from / WORD_BITS) {
            bits_writer_flush(writer);
            *writer = (BitsWriter){.word = words + from / WORD_BITS, .ones = 0};
        }
        writer->ones |= bits_low(taken) << from % WORD_BITS;
    }
}
