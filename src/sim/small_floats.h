// Converts between doubles and the *small floats*, PTX's halves and bfloat16s. They may be alone in
// a word or in pairs, and a pair's type counts here as that of its items.
#pragma once

#include "base/half.h"
#include "sim/ptx/names.h"

// A TF32 is a float without these bits.
#define TF32_DROPPED_BITS 0x1fffU

// Says whether a type is a small float, or a pair of them.
static inline bool small_float_is_type(PtxType type) {
    return ptx_type_item(type) == PTX_F16 || ptx_type_item(type) == PTX_BF16;
}

// Returns the value of the small float in the lowest 16 bits.
static inline float small_float_value(PtxType type, uint64_t bits) {
    return ptx_type_item(type) == PTX_BF16 ? bfloat_to_float((uint16_t)bits)
                                           : half_to_float((uint16_t)bits);
}

// Rounds a value to the nearest small float, and returns its bits.
static inline uint32_t small_float_bits(PtxType type, double value) {
    return ptx_type_item(type) == PTX_BF16 ? bfloat_from_float(value) : half_from_float(value);
}

// Adds with rounding to odd: an inexact sum ends in a 1. Rounding that again, to fewer bits, gives
// what rounding the exact sum would.
static inline double small_float_sum(double a, double b) {
    union {
        double value;
        uint64_t bits;
    } sum = {.value = a + b};

    // Knuth's two-sum gives what the addition lost. It is NaN if the sum is not finite.
    double part = sum.value - a;
    double error = (a - (sum.value - part)) + (b - part);
    bool is_inexact = error > 0 || error < 0;
    if (is_inexact && !(sum.bits & 1)) {
        bool is_exact_further = (error > 0) == (sum.value > 0); // from zero
        sum.bits = is_exact_further ? sum.bits + 1 : sum.bits - 1;
    }
    return sum.value;
}
