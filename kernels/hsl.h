// The HSL colour of a value: lightness v, saturation 1, and
// a hue that goes once round the circle, starting at cyan.
#pragma once

// One RGB channel. `hue` counts from that channel's hue.
__device__ inline unsigned char
hsl_channel(float low, float high, int hue) {
  int ramp = min(max(abs(hue % 360 - 180) - 60, 0), 60);
  return 255 * (low + (high - low) * (ramp / 60.0f));
}

__device__ inline uchar4 hsl_color(float v) {
  if (isnan(v)) // grey, which no number maps to
    return make_uchar4(128, 128, 128, 255);
  float light = fminf(fmaxf(v, 0), 1);
  int hue = (180 + (int)(360 * light)) % 360;
  float high = fminf(2 * light, 1), low = 2 * light - high;
  return make_uchar4(hsl_channel(low, high, hue),
                     hsl_channel(low, high, hue + 240),
                     hsl_channel(low, high, hue + 120),
                     255);
}
