// Compiles a kernel once for each width. A width known only
// at run time keeps the inner loop from being unrolled,
// which can cost all that tiling gains. The arguments after
// the kernel are its parameters' types.
#pragma once

#define ONE_TILE(kernel, width, ...)                       \
  template __global__ void kernel<width>(__VA_ARGS__);
#define FOUR_TILES(kernel, base, ...)                      \
  ONE_TILE(kernel, base + 1, __VA_ARGS__)                  \
  ONE_TILE(kernel, base + 2, __VA_ARGS__)                  \
  ONE_TILE(kernel, base + 3, __VA_ARGS__)                  \
  ONE_TILE(kernel, base + 4, __VA_ARGS__)
#define SIXTEEN_TILES(kernel, base, ...)                   \
  FOUR_TILES(kernel, base, __VA_ARGS__)                    \
  FOUR_TILES(kernel, base + 4, __VA_ARGS__)                \
  FOUR_TILES(kernel, base + 8, __VA_ARGS__)                \
  FOUR_TILES(kernel, base + 12, __VA_ARGS__)

// Compiles the kernel for each width from 1 to 32.
#define EACH_TILE(kernel, ...)                             \
  SIXTEEN_TILES(kernel, 0, __VA_ARGS__)                    \
  SIXTEEN_TILES(kernel, 16, __VA_ARGS__)

// Compiles the kernel for each power of two, 32 to 1,024.
#define EACH_BLOCK(kernel, ...)                            \
  ONE_TILE(kernel, 32, __VA_ARGS__)                        \
  ONE_TILE(kernel, 64, __VA_ARGS__)                        \
  ONE_TILE(kernel, 128, __VA_ARGS__)                       \
  ONE_TILE(kernel, 256, __VA_ARGS__)                       \
  ONE_TILE(kernel, 512, __VA_ARGS__)                       \
  ONE_TILE(kernel, 1024, __VA_ARGS__)
