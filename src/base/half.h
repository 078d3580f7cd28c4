// IEEE 754 half precision, which C11 has no type for.
#pragma once

#include <math.h>
#include <stdint.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7fff };

static inline float half_to_float(uint16_t half) {
    int exponent = half >> 10 & 31, fraction = half & 1023;
    float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                 : exponent     ? (float)(1024 + fraction) * 0x1p-25F * (float)(1 << exponent)
                                : (float)fraction * 0x1p-24F;
    return half & HALF_SIGN ? -size : size;
}

// To the nearest, and at a tie to the even one.
static inline uint16_t half_from_float(float value) {
    if (isnan(value))
        return HALF_NAN;
    float size = fminf(fabsf(value), 0x1p16F);
    int exponent = size < 0x1p-14F ? -14 : ilogbf(size);
    // A fraction that rounds up to 2 carries into the exponent, and from the largest to infinity.
    int bits = (exponent + 14) * 1024 + (int)rintf(ldexpf(size, 10 - exponent));
    return (uint16_t)(bits | (signbit(value) ? HALF_SIGN : 0));
}
