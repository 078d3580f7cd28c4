// Each thread says who it is.
#include <stdio.h>

__global__ void hello() {
  printf("hello from thread (%d, %d) of %d\n", threadIdx.x, threadIdx.y,
         blockDim.x * blockDim.y);
}

int main() {
  hello<<<1, dim3(3, 2)>>>();
  printf("the host does not wait\n");
  cudaDeviceSynchronize();
  printf("now it has\n");
  return 0;
}
