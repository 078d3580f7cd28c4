// Paints the visible part of a buffer into the pixel buffer
// that GL draws, a thread a texel.
#include "hsl.h"
#include "owner.h"
#include "paint.h"

#include <cuda_fp16.h>
#include <stdint.h>

// Viridis (van der Walt and Smith, CC0) at nine even stops.
__constant__ unsigned viridis_stops[9] = {
    0x540144, 0x7b2d47, 0x8b523b, 0x8e722c, 0x8c9121,
    0x80ae28, 0x62c95e, 0x30dcad, 0x25e7fd};

// Goes from one colour to another as part goes to 256.
__device__ unsigned blend(unsigned from, unsigned to,
                          unsigned part) {
  const unsigned pair = 0x00ff00ff, green = 0x0000ff00;
  unsigned rest = 256 - part;
  unsigned rb = (from & pair) * rest + (to & pair) * part;
  unsigned g = (from & green) * rest + (to & green) * part;
  return 0xff000000 | (rb >> 8 & pair) | (g >> 8 & green);
}

__device__ unsigned viridis(float v) {
  unsigned at = fminf(fmaxf(v, 0), 1) * 2048;
  unsigned stop = min(at / 256, 7);
  return blend(viridis_stops[stop], viridis_stops[stop + 1],
               at - 256 * stop);
}

__device__ unsigned shade(const PaintScale &s, float v) {
  if (s.kind == SCALE_HSL || isnan(v)) {
    uchar4 c = hsl_color(v);
    return c.x | c.y << 8 | c.z << 16 | 0xff000000;
  }
  if (s.kind == SCALE_VIRIDIS)
    return viridis(v);
  return blend(s.from, s.to, fminf(fmaxf(v, 0), 1) * 256);
}

// Paints this thread's texel with color_of(cell), unless
// the cell has nothing to show.
template <class Color>
__device__ void paint(unsigned *texels,
                      const PaintWindow &w,
                      Color color_of) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w.width || y >= w.height)
    return;
  int col = w.first_col + x * w.col_step;
  int row = w.first_row + y * w.row_step;
  int block =
      row / w.block_rows * w.grid_cols + col / w.block_cols;
  bool is_later =
      w.turns &&
      ((long long)block * w.turn_step + w.first_turn) %
              w.turns >=
          w.turn_now;
  unsigned color;
  if (col >= w.cols || row >= w.rows ||
      row * w.cols + col >= w.cells)
    color = TEXEL_IDLE << 24;
  else if (block >= w.blocks_done || is_later)
    color = TEXEL_PENDING << 24;
  else
    color = color_of(row * w.cols + col);
  texels[y * w.width + x] = color;
}

template <class T>
__device__ T element(const void *values, int i) {
  return static_cast<const T *>(values)[i];
}

// Reads an element of any type. A float is exact enough
// for a colour; the numbers in cells never come from here.
__device__ float number(const void *p, int type, int i) {
  if (type == NUMBER_F32) // by far the commonest
    return element<float>(p, i);
  switch (type) {
  case NUMBER_F64:
    return element<double>(p, i);
  case NUMBER_F16:
    return element<half>(p, i);
  case NUMBER_BF16: // the upper half of a float
    return __uint_as_float(element<uint16_t>(p, i) << 16);
  case NUMBER_S8:
    return element<int8_t>(p, i);
  case NUMBER_S16:
    return element<int16_t>(p, i);
  case NUMBER_S32:
    return element<int32_t>(p, i);
  case NUMBER_S64:
    return element<int64_t>(p, i);
  case NUMBER_U8:
    return element<uint8_t>(p, i);
  case NUMBER_U16:
    return element<uint16_t>(p, i);
  case NUMBER_U32:
    return element<uint32_t>(p, i);
  default:
    return element<uint64_t>(p, i);
  }
}

__global__ void paint_numbers(unsigned *texels,
                              PaintWindow w,
                              const void *values,
                              PaintNumbers n) {
  const PaintScale &s = n.scale;
  paint(texels, w, [&](int cell) {
    float v = number(values, n.type, cell);
    return shade(s, (v - s.low) / (s.high - s.low));
  });
}

__global__ void paint_channels(unsigned *texels,
                               PaintWindow w,
                               const void *values,
                               PaintChannels c) {
  paint(texels, w, [&](int cell) {
    unsigned color = 0xff000000;
    for (int i = 0; i < 3; i++) {
      float v = number(values, c.type, cell * c.count + i);
      unsigned byte = fminf(fmaxf(c.gain * v, 0), 255);
      color |= byte << 8 * i;
    }
    return color;
  });
}

__global__ void paint_pixels(unsigned *texels,
                             PaintWindow w,
                             const unsigned *pixels) {
  paint(texels, w, [&](int cell) { return pixels[cell]; });
}

// A scale from end to end, along one row.
__global__ void paint_legend(unsigned *texels,
                             PaintWindow w, PaintScale s) {
  paint(texels, w, [&](int cell) {
    float v = (float)cell / max(w.cols - 1, 1);
    return shade(s, s.kind == SCALE_NAN ? nanf("") : v);
  });
}

__device__ unsigned owner_color(const PaintOwners &p,
                                const PaintWindow &w,
                                Owner o) {
  unsigned warp = o.thread / 32;
  if (p.show == OWNER_CLASS) {
    int lanes = min(p.block_threads - 32 * (int)warp, 32);
    bool full = __popc(o.lanes) == lanes;
    return p.colors[(full ? 0 : 2) + warp % 2];
  }
  if (p.show == OWNER_WARP)
    return p.colors[warp % OWNER_COLORS];
  if (p.show == OWNER_BLOCK) { // no two neighbours alike
    unsigned line = o.block / w.grid_cols;
    unsigned turn = o.block % w.grid_cols +
                    line % p.grid_rows * 2 +
                    line / p.grid_rows * 3;
    return p.colors[turn % OWNER_COLORS];
  }
  unsigned n = o.element;
  if (p.show == OWNER_THREAD_X)
    n = o.thread % w.block_cols;
  if (p.show == OWNER_THREAD_Y)
    n = o.thread / w.block_cols % w.block_rows;
  if (p.show == OWNER_LANE)
    n = o.thread % 32;
  return viridis(n / p.top);
}

__global__ void
paint_owners(unsigned *texels, PaintWindow w,
             const Owner *owners,
             const __grid_constant__ PaintOwners p) {
  paint(texels, w, [&](int cell) {
    return owner_color(p, w, owners[cell]);
  });
}
