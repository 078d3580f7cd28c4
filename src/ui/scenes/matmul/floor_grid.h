// The host's half of the bug floor-grid. The window shows this file, so its lines are short.
#pragma once

// clang-format off
static inline int blocks_for(int outputs, int per_block) {
  return outputs / per_block; // BUG: rounds down
}
// clang-format on
