// The few steps for which the compiler does not find the CPU's best instructions by itself. Each
// has a portable form, which says what the others do. The caller owns all the memory that they use.
#pragma once

#include "sim/warp.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

// One of the CPU's vectors holds this many words.
#ifdef __AVX512F__
enum { VECTOR_LANES = 16 };
#else
enum { VECTOR_LANES = 8 };
#endif
enum { VECTORS_PER_WARP = WARP_SIZE / VECTOR_LANES };

// Returns 1 << lane. Only some vector instruction sets can shift each lane by its own amount, so
// this uses a table.
static inline SimLanes lane_bit(int lane) {
#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
    static const SimLanes bits[WARP_SIZE] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),
                                             FOUR_BITS(12), FOUR_BITS(16), FOUR_BITS(20),
                                             FOUR_BITS(24), FOUR_BITS(28)};
    return bits[lane];
}

// Returns all ones for true, and zero for false. That is how vector instructions hold a condition.
static inline int32_t mask_if(bool condition) {
    return -(int32_t)condition;
}

// Returns all ones if the lane is in the set, and otherwise zero.
static inline int32_t mask_of(SimLanes lanes, int lane) {
    return mask_if(lanes & lane_bit(lane));
}

// This is the opposite of mask_of: it returns the lanes whose mask is all ones.
static inline SimLanes lanes_of(const int32_t masks[WARP_SIZE]) {
    SimLanes lanes = 0;
#ifdef __AVX512F__
    for (int i = 0; i < WARP_SIZE; i += VECTOR_LANES)
        lanes |= (SimLanes)_mm512_movepi32_mask(_mm512_loadu_si512(masks + i)) << i;
#elif defined(__AVX2__)
    for (int i = 0; i < WARP_SIZE; i += VECTOR_LANES)
        lanes |= (SimLanes)_mm256_movemask_ps(_mm256_loadu_ps((const float *)masks + i)) << i;
#else
    for (int i = 0; i < WARP_SIZE; i++)
        lanes |= (SimLanes)masks[i] & lane_bit(i);
#endif
    return lanes;
}

// Copies some lanes of 4 or 8 bytes each, and leaves the others as they are.
__attribute__((always_inline)) static inline void blend(void *to, const void *from, size_t bytes,
                                                        SimLanes lanes) {
#ifdef __AVX512F__
    for (size_t i = 0; i < bytes * WARP_SIZE / 64; i++) {
        __m512i old = _mm512_loadu_si512((__m512i *)to + i);
        __m512i fresh = _mm512_loadu_si512((const __m512i *)from + i);
        _mm512_storeu_si512((__m512i *)to + i,
                            bytes == 4
                                ? _mm512_mask_mov_epi32(old, (__mmask16)(lanes >> 16 * i), fresh)
                                : _mm512_mask_mov_epi64(old, (__mmask8)(lanes >> 8 * i), fresh));
    }
#else
    uint32_t *words = to;
    uint64_t *longs = to;
    if (bytes == 4) {
        for (int i = 0; i < WARP_SIZE; i++)
            words[i] ^= (words[i] ^ ((const uint32_t *)from)[i]) & (uint32_t)mask_of(lanes, i);
    } else {
        for (int i = 0; i < WARP_SIZE; i++)
            longs[i] ^= (longs[i] ^ ((const uint64_t *)from)[i]) & (uint64_t)mask_of(lanes, i);
    }
#endif
}

// Says whether each active lane's address, of 4 or 8 bytes, is at its distance from `lowest`.
__attribute__((always_inline)) static inline bool has_distances(const SimPattern *pattern,
                                                                const void *addresses, size_t bytes,
                                                                uint64_t lowest, SimLanes lanes) {
#ifdef __AVX512F__
    enum { A_OR_B_XOR_C = 0xf6 }; // the truth table of a | (b ^ c)
    const __m512i *vectors = addresses;
    __m512i wrong = _mm512_setzero_si512();
    for (size_t i = 0; bytes == 4 && i < 2; i++)
        wrong = _mm512_mask_ternarylogic_epi32(
            wrong, (__mmask16)(lanes >> 16 * i), _mm512_loadu_si512(vectors + i),
            _mm512_add_epi32(_mm512_load_si512(pattern->distances + 16 * i),
                             _mm512_set1_epi32((int)lowest)),
            A_OR_B_XOR_C);
    for (size_t i = 0; bytes == 8 && i < 4; i++)
        wrong = _mm512_mask_ternarylogic_epi64(
            wrong, (__mmask8)(lanes >> 8 * i), _mm512_loadu_si512(vectors + i),
            _mm512_add_epi64(
                _mm512_cvtepu32_epi64(_mm256_load_si256((const __m256i *)pattern->distances + i)),
                _mm512_set1_epi64((long long)lowest)),
            A_OR_B_XOR_C);
    return !_mm512_test_epi32_mask(wrong, wrong);
#else
    uint32_t wrong_words = 0;
    uint64_t wrong_longs = 0;
    if (bytes == 4) {
        for (int i = 0; i < WARP_SIZE; i++)
            wrong_words |=
                (((const uint32_t *)addresses)[i] - (uint32_t)lowest - pattern->distances[i]) &
                (uint32_t)mask_of(lanes, i);
    } else {
        for (int i = 0; i < WARP_SIZE; i++)
            wrong_longs |= (((const uint64_t *)addresses)[i] - lowest - pattern->distances[i]) &
                           (uint64_t)mask_of(lanes, i);
    }
    return !(wrong_words | wrong_longs);
#endif
}

// A VectorWindow says how one vector's worth of a pattern's lanes is served by one load and a
// permutation. window_of makes it, and window_read gives those lanes' words, where `bytes` is what
// the pattern's lowest lane reads.
#ifdef __AVX512F__
typedef __m512 Vector;

typedef struct {
    __m512i indices;   // for each lane, the word of the window that it reads
    __mmask16 present; // the words that may be loaded
    uint32_t start;    // in bytes from the pattern's lowest address
} VectorWindow;

static inline VectorWindow window_of(const SimPattern *pattern, size_t vector) {
    uint32_t start = pattern->window_starts[vector];
    __m512i distances = _mm512_load_si512((const __m512i *)pattern->distances + vector);
    return (VectorWindow){
        .indices = _mm512_srli_epi32(_mm512_sub_epi32(distances, _mm512_set1_epi32((int)start)), 2),
        .present = (__mmask16)_bzhi_u32(~0U, pattern->window_words[vector]),
        .start = start,
    };
}

static inline Vector window_read(VectorWindow window, const uint8_t *bytes) {
    return _mm512_permutexvar_ps(window.indices,
                                 _mm512_maskz_loadu_ps(window.present, bytes + window.start));
}

#define vector_fma _mm512_fmadd_ps
#define vector_of _mm512_set1_ps
#elif defined(__AVX2__)
typedef __m256 Vector;

typedef struct {
    __m256i indices, present;
    uint32_t start;
} VectorWindow;

static inline VectorWindow window_of(const SimPattern *pattern, size_t vector) {
    uint32_t start = pattern->window_starts[vector];
    __m256i distances = _mm256_load_si256((const __m256i *)pattern->distances + vector);
    return (VectorWindow){
        .indices = _mm256_srli_epi32(_mm256_sub_epi32(distances, _mm256_set1_epi32((int)start)), 2),
        .present = _mm256_cmpgt_epi32(_mm256_set1_epi32(pattern->window_words[vector]),
                                      _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)),
        .start = start,
    };
}

static inline Vector window_read(VectorWindow window, const uint8_t *bytes) {
    return _mm256_permutevar8x32_ps(
        _mm256_maskload_ps((const float *)(bytes + window.start), window.present), window.indices);
}

#define vector_fma _mm256_fmadd_ps
#define vector_of _mm256_set1_ps
#endif

#ifdef __AVX2__
// This is a quicker window_read, for a window of one word.
static inline Vector window_broadcast(VectorWindow window, const uint8_t *bytes) {
    return vector_of(*(const float *)(bytes + window.start));
}
#endif

// Reads a word for each lane of a pattern, into a register. `bytes` is where the lowest lane reads.
__attribute__((always_inline)) static inline void
gather_words(uint32_t *words, const SimPattern *pattern, const uint8_t *bytes) {
#ifdef __AVX2__
    if (__builtin_expect(pattern->has_windows, true)) {
        for (size_t i = 0; i < VECTORS_PER_WARP; i++)
            ((Vector *)words)[i] = window_read(window_of(pattern, i), bytes);
        return;
    }
#pragma GCC unroll 1 // unrolled, it would cost the quick way above its free registers
#endif
    for (int i = 0; i < WARP_SIZE; i++)
        words[i] = *(const uint32_t *)(bytes + pattern->distances[i]);
}

// Writes a word for each active lane of a pattern, lowest lane first.
static inline void scatter_words(uint8_t *bytes, const SimPattern *pattern, const uint32_t *words) {
    for (int first = 0; first < WARP_SIZE; first += VECTOR_LANES) {
        SimLanes lanes = sim_lowest_lanes(VECTOR_LANES) << first;
        SimLanes followers = lanes & lanes << 1;
        bool is_unbroken = !(followers & ~pattern->adjacent);
        if (is_unbroken) {
            __builtin_memcpy(bytes + pattern->distances[first], words + first,
                             sizeof(uint32_t[VECTOR_LANES]));
            continue;
        }
        for (SimLanes left = pattern->lanes & lanes; left; left &= left - 1) {
            int lane = sim_first_lane(left);
            *(uint32_t *)(bytes + pattern->distances[lane]) = words[lane];
        }
    }
}
