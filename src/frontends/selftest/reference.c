// float_to_color turns a value from 0 to 1 into a colour of full saturation, whose hue and
// lightness both follow the value. The reference for it is the textbook's conversion from HSL to
// RGB, in double precision. That splits the circle of hues into *sextants* of 60 degrees.
#include "frontends/selftest/reference.h"

#include "base/memory.h"

#include <math.h>

#define NAN_GREY 0xff808080U

// A kernel works in floats, so a channel this close to a whole number may fall on either side of
// it.
#define CHANNEL_SLACK 1e-4

enum { SEXTANT_DEGREES = 60 };

// This is the hash of kernels/scramble.h, with which kernels make numbers that look random.
uint32_t reference_scramble(uint32_t index, uint32_t seed) {
    uint32_t mix = (index + seed) * 0x9E3779B1U;
    mix = (mix ^ (mix >> 15)) * 0x85EBCA77U;
    return (mix ^ (mix >> 13)) * 0xC2B2AE3DU;
}

// Whether a channel's byte is `exact`, rounded down. The two ends of the range must be met exactly.
static bool is_right_channel(double got, double exact) {
    double slack = exact == 0 || exact == 255 ? 0 : CHANNEL_SLACK;
    return got == floor(exact - slack) || got == floor(exact + slack);
}

// Whether `color` is what float_to_color should make of `value`.
bool reference_is_hsl(uint32_t color, float value) {
    if (isnan(value))
        return color == NAN_GREY;

    float lightness = CLAMP(value, 0, 1);
    int hue = (180 + (int)(360 * lightness)) % 360;

    // In each sextant one channel is `chroma` above the darkest, and another is `middle` above it.
    double chroma = 1 - fabs(2.0 * lightness - 1);
    double darkest = lightness - chroma / 2;
    double middle = chroma * (1 - fabs(fmod((double)hue / SEXTANT_DEGREES, 2) - 1));
    const double sextants[6][3] = {
        {chroma, middle, 0}, {middle, chroma, 0}, {0, chroma, middle},
        {0, middle, chroma}, {middle, 0, chroma}, {chroma, 0, middle},
    };

    const double *rgb = sextants[hue / SEXTANT_DEGREES];
    for (int i = 0; i < 3; i++)
        if (!is_right_channel(color >> 8 * i & 0xff, 255 * (rgb[i] + darkest)))
            return false;
    return color >> 24 == 0xff;
}
