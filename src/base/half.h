// The 16-bit floats, which C11 has no types for: IEEE 754 half precision, and bfloat16.
#pragma once

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7fff };

static inline float half_to_float(uint16_t half) {
    int exponent = half >> 10 & 31;
    int fraction = half & 1023;
    float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                 : exponent     ? (float)(1024 + fraction) * 0x1p-25F * (float)(1 << exponent)
                                : (float)fraction * 0x1p-24F;
    return half & HALF_SIGN ? -size : size;
}

// Rounds to the nearest half, and at a tie to the even one.
static inline uint16_t half_from_float(double value) {
    if (!isfinite(value))
        return isnan(value) ? HALF_NAN : value < 0 ? HALF_SIGN | HALF_INFINITY : HALF_INFINITY;
    value = fmin(fmax(value, -65535), 65535);
    int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
    // A fraction that rounds up to 2 carries into the exponent, and from the largest to infinity.
    int bits = (exponent + 14) * 1024 + abs((int)lrint(ldexp(value, 10 - exponent)));
    return (uint16_t)(bits | (signbit(value) ? HALF_SIGN : 0));
}

static inline float bfloat_to_float(uint16_t bits) {
    union {
        uint32_t bits;
        float value;
    } wide = {.bits = (uint32_t)bits << 16};
    return wide.value;
}

// Rounds like half_from_float.
static inline uint16_t bfloat_from_float(double value) {
    if (isnan(value))
        return HALF_NAN;
    double size = fmin(fabs(value), 0x1p128);
    int exponent = size < 0x1p-126 ? -126 : ilogb(size);
    int bits = (exponent + 126) * 128 + (int)lrint(ldexp(size, 7 - exponent));
    return (uint16_t)(bits | (signbit(value) ? HALF_SIGN : 0));
}
