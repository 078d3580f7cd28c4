// Helpers for the tensor cores' own instructions. Unlike
// WMMA's fragments, these have a stated layout.
#pragma once

#include "async.h"

#include <cuda_fp16.h>

// A warp's 64 by 16 part of A's tile, and its 16 by 64 part
// of B's. A register has two halves.
struct Operands {
  unsigned a[4][4], b[8][2];
};

// ldmatrix reads four squares of 8 by 8 halves. Each lane
// gives the address of one of their rows.
#define LOAD_SQUARES(how, r, from)                         \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" how         \
               ".shared.b16 {%0, %1, %2, %3}, [%4];"       \
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]),       \
                 "=r"(r[3])                                \
               : "r"(shared_address(from)))

template <class ATile, class BTile>
__device__ void read(Operands &to, ATile &as, BTile &bs,
                     unsigned y, unsigned x, unsigned k) {
  unsigned i = threadIdx.x % 16,
           j = threadIdx.x / 16 % 2 * 8;
  for (int n = 0; n < 4; n++) {
    unsigned *r = to.a[n];
    LOAD_SQUARES("", r, cell(as, y + 16 * n + i, k + j));
  }
  for (int n = 0; n < 4; n++) {
    unsigned *r = to.b[2 * n];
    LOAD_SQUARES(".trans", r,
                 cell(bs, k + i, x + 16 * n + j));
  }
}

// The warp adds a 16 by 16 matrix times a 16 by 8 one to d.
inline __device__ void mma(float *d, unsigned *a,
                           unsigned *b) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9},"
      " {%0, %1, %2, %3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]),
        "r"(b[0]), "r"(b[1]));
}

inline __device__ void add_products(float (&sum)[4][8][4],
                                    Operands &from) {
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 8; j++)
      mma(sum[i][j], from.a[i], from.b[j]);
}

// Of each 8 by 8 square of sums, lane 4 * r + c has the
// columns 2 * c and 2 * c + 1 of row r.
template <int RUN>
__device__ void store_pairs(float *C, float (&sum)[4][8][4],
                            int row, int col, int M,
                            int N) {
  row += threadIdx.x % 32 / 4, col += threadIdx.x % 4 * 2;
#pragma unroll
  for (int n = 0; n < 64; n++) {
    int i = row + n / 8 * 8, j = col + n % 8 * 8;
    float *pair = &sum[n / 16][n % 8][n / 8 % 2 * 2];
    if (RUN > 1 && i < M && j < N)
      *(float2 *)&C[i * N + j] = {pair[0], pair[1]};
    for (int k = 0; RUN == 1 && k < 2; k++)
      if (i < M && j + k < N)
        C[i * N + j + k] = pair[k];
  }
}
