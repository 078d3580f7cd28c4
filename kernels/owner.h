// What index_map writes to each cell. The host reads it.
#pragma once

typedef struct __attribute__((aligned(16))) {
  unsigned block; // its place in the grid, x fastest
  unsigned thread; // its place in the block, x fastest
  unsigned element; // the index that the thread worked out
  unsigned lanes; // a bit for each working lane of its warp
} Owner;
