// Plain C for the results that more than one check compares with.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Whether a number is within `tolerance` of the wanted one. A NaN never is.
static inline bool reference_is_near(double got, double wanted, double tolerance) {
    return got >= wanted - tolerance && got <= wanted + tolerance;
}

// The hash of kernels/scramble.h, with which the filling kernels make numbers that look random.
uint32_t reference_scramble(uint32_t index, uint32_t seed);

// Whether `color` is what the kernel float_to_color should make of `value`.
bool reference_is_hsl(uint32_t color, float value);
