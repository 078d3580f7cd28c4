// Compiles a tiled kernel once for each width, 1 to 32. A
// width known only at run time keeps the inner loop from
// being unrolled, which can cost all that tiling gains.
#pragma once

#define ONE_TILE(kernel, width)                            \
  template __global__ void kernel<width>(                  \
      float *, float *, float *, int, int, int);
#define FOUR_TILES(kernel, base)                           \
  ONE_TILE(kernel, base + 1)                               \
  ONE_TILE(kernel, base + 2)                               \
  ONE_TILE(kernel, base + 3)                               \
  ONE_TILE(kernel, base + 4)
#define SIXTEEN_TILES(kernel, base)                        \
  FOUR_TILES(kernel, base)                                 \
  FOUR_TILES(kernel, base + 4)                             \
  FOUR_TILES(kernel, base + 8)                             \
  FOUR_TILES(kernel, base + 12)
#define EACH_TILE(kernel)                                  \
  SIXTEEN_TILES(kernel, 0) SIXTEEN_TILES(kernel, 16)
