// Converts between doubles and PTX's 16-bit floats, which may be alone in a word or in pairs.
#pragma once

#include "base/half.h"
#include "sim/ptx/names.h"

static inline bool small_float_is_one(PtxType type) {
    return ptx_type_item(type) == PTX_F16 || ptx_type_item(type) == PTX_BF16;
}

// Only the lowest 16 bits are read.
static inline float small_float_value(PtxType type, uint64_t bits) {
    return ptx_type_item(type) == PTX_BF16 ? bfloat_to_float((uint16_t)bits)
                                           : half_to_float((uint16_t)bits);
}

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
    double part = sum.value - a;
    double error = (a - (sum.value - part)) + (b - part);
    if ((error > 0 || error < 0) && !(sum.bits & 1))
        sum.bits += (error > 0) == (sum.value > 0) ? 1 : UINT64_MAX;
    return sum.value;
}
