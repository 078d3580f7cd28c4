__global__ void sort(int *keys, int n) {
  // BEGIN SOLUTION
  __shared__ int s[1024];
  int i = threadIdx.x;
  s[i] = keys[i];
  for (int size = 2; size <= n; size *= 2)
    for (int away = size / 2; away > 0; away /= 2) {
      __syncthreads();
      int own = s[i], other = s[i ^ away];
      bool is_lower = !(i & away) == !(i & size);
      __syncthreads();
      s[i] = is_lower ? min(own, other) : max(own, other);
    }
  keys[i] = s[i];
  // END SOLUTION
}
