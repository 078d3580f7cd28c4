// Four elements a thread, 16 bytes an access. One float a
// thread keeps too few bytes on their way to fill the bus.

__global__ void vector_wide(float *c, float *a, float *b,
                            int n) {
  int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i + 4 <= n) {
    float4 v = *(float4 *)&a[i], w = *(float4 *)&b[i];
    *(float4 *)&c[i] = make_float4(v.x + w.x, v.y + w.y,
                                   v.z + w.z, v.w + w.w);
  } else {
    for (; i < n; i++)
      c[i] = a[i] + b[i];
  }
}
