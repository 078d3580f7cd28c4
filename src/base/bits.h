// Bits in a word, and ranges of bits in an array of words, which the caller owns. A range includes
// `from` and ends just before `to`.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WORD_BITS = 64 };

// Returns a number of words that is enough for `count` bits, and is never 0.
static inline size_t bits_words(uint64_t count) {
    return (size_t)(count / WORD_BITS + 1);
}

// Returns a word whose lowest `count` bits are ones.
static inline uint64_t bits_low(uint64_t count) {
    return count < WORD_BITS ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

// Returns a word whose lowest `count` bytes are all ones.
static inline uint64_t bits_low_bytes(uint64_t count) {
    return bits_low(8 * count);
}

// Whether a small set, which has a bit for each member, has this one.
static inline bool bits_has(uint32_t set, uint32_t member) {
    return set >> member & 1;
}

// Mixes the bits of a key, for a hash table. The factor is 2^64 divided by the golden ratio.
static inline uint32_t bits_hash(uint64_t key) {
    return (uint32_t)(key * 0x9E3779B97F4A7C15U >> 32);
}

void bits_fill(uint64_t *words, uint64_t from, uint64_t to, bool value);

// Returns the first bit of the range that has the value, or `to` if none has.
uint64_t bits_find(const uint64_t *words, uint64_t from, uint64_t to, bool value);

// A BitsWriter sets short ranges of bits in words that other threads may be setting too. Atomic
// writes are slow, so it gathers the ranges that fall in one word. It is ready when zeroed, and
// must be flushed at the end.
typedef struct {
    uint64_t *word; // the word that the latest range ended in
    uint64_t ones;  // the bits that have still to be set there
} BitsWriter;

static inline void bits_writer_flush(const BitsWriter *writer) {
    if (!writer->word)
        return;
    uint64_t missing = writer->ones & ~__atomic_load_n(writer->word, __ATOMIC_RELAXED);
    if (missing)
        __atomic_fetch_or(writer->word, missing, __ATOMIC_RELAXED);
}

// Sets `count` bits of `words`, from bit `from` on. The last of them may wait for the next flush.
static inline void bits_writer_add(BitsWriter *writer, uint64_t *words, uint32_t from,
                                   uint32_t count) {
    while (count) {
        uint64_t *word = &words[from / WORD_BITS];
        if (word != writer->word) {
            bits_writer_flush(writer);
            *writer = (BitsWriter){.word = word};
        }

        uint32_t shift = from % WORD_BITS;
        uint32_t room = WORD_BITS - shift;
        uint32_t taken = count < room ? count : room;
        writer->ones |= bits_low(taken) << shift;
        from += taken;
        count -= taken;
    }
}
