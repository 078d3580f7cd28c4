// The 16-bit floats, which C11 has no types for. They are held as their bits.
//
// A half (IEEE 754's binary16) has a sign, 5 bits of exponent and 10 of fraction. A bfloat16 has a
// sign, 8 bits of exponent and 7 of fraction, so it is the upper half of a float.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7fff };

static inline float half_to_float(uint16_t half) {
    const int fraction_bits = 10;
    const int leading_one = 1 << fraction_bits;
    const int all_ones_exponent = HALF_INFINITY >> fraction_bits;
    const float least_subnormal = 0x1p-24F;
    int exponent = (half >> fraction_bits) & all_ones_exponent;
    int fraction = half & (leading_one - 1);

    float size;
    if (exponent == all_ones_exponent)
        size = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        size = (float)fraction * least_subnormal;
    else
        size = (float)(leading_one + fraction) * (least_subnormal / 2) * (float)(1 << exponent);
    return half & HALF_SIGN ? -size : size;
}

// Rounds a value to a 16-bit float with so many bits of fraction, whose least normal number is 2 to
// the power of `least_exponent`. `size` is the value's magnitude, cut down to one that rounds to
// infinity if it was larger.
static inline uint16_t half_encode(double size, bool is_negative, int fraction_bits,
                                   int least_exponent) {
    int exponent = size < ldexp(1, least_exponent) ? least_exponent : ilogb(size);
    int significand = (int)lrint(ldexp(size, fraction_bits - exponent));

    // The significand's leading 1 is added to the exponent's field. So a significand that rounds up
    // to 2 carries into the next exponent, and from the largest exponent to infinity.
    int bits = ((exponent - least_exponent) << fraction_bits) + significand;
    return (uint16_t)(bits | (is_negative ? HALF_SIGN : 0));
}

// Rounds to the nearest half, and at a tie to the even one.
static inline uint16_t half_from_float(double value) {
    const int fraction_bits = 10;
    const int least_exponent = -14;
    const double too_large = 0x1p16;
    if (isnan(value))
        return HALF_NAN;
    return half_encode(fmin(fabs(value), too_large), signbit(value), fraction_bits, least_exponent);
}

static inline float bfloat_to_float(uint16_t bits) {
    union {
        uint32_t bits;
        float value;
    } wide = {.bits = (uint32_t)bits << 16};
    return wide.value;
}

// Rounds to the nearest bfloat16, and at a tie to the even one.
static inline uint16_t bfloat_from_float(double value) {
    const int fraction_bits = 7;
    const int least_exponent = -126;
    const double too_large = 0x1p128;
    if (isnan(value))
        return HALF_NAN;
    return half_encode(fmin(fabs(value), too_large), signbit(value), fraction_bits, least_exponent);
}
