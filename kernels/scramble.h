// Numbers that look random, and are the same in every run.
#pragma once

__device__ inline unsigned scramble(unsigned i, int seed) {
  unsigned mix = (i + seed) * 0x9E3779B1u;
  mix = (mix ^ (mix >> 15)) * 0x85EBCA77u;
  return (mix ^ (mix >> 13)) * 0xC2B2AE3Du;
}
