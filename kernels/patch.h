// Helpers for a thread that computes a patch of outputs.
#pragma once

// Loads P[row][col], or zero if that is outside P.
inline __device__ float load(float *P, int row, int col,
                             int rows, int cols) {
  if (row < rows && col < cols)
    return P[row * cols + col];
  return 0;
}

template <int TM, int TN>
__device__ void add_products(float (&sum)[TM][TN], float *a,
                             float *b) {
  for (int j = 0; j < TN; j++)
    for (int i = 0; i < TM; i++)
      sum[i][j] += a[i] * b[j];
}

template <int TM, int TN>
__device__ void store_patch(float *C, float (&sum)[TM][TN],
                            int row, int col, int M,
                            int N) {
  for (int i = 0; i < TM; i++)
    for (int j = 0; j < TN; j++)
      if (row + i < M && col + j < N)
        C[(row + i) * N + col + j] = sum[i][j];
}
