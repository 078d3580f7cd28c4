#!/usr/bin/env bash
# Homework that comes with a Makefile or with CMake, built by the stand-in for nvcc.
# shellcheck source=tests/support/common.sh
. "$(dirname "$0")/../support/common.sh"
export CUDA_VISIBLE_DEVICES=

# Checks a built program with the argument that leaves out its barrier.
expect_race() {
    rm -f report.json
    expect 1 '' check "$1" --report report.json -- racy
    check reports 'any(.hazards[]; .kind == "shared-race" and .severity == "error" and
        (.file | endswith("flip.cu")) and .line == 6)'
}

mkdir include
echo 'void flip(int *data, int has_barrier);' >include/flip.h
cat >flip.cu <<'SOURCE'
#include "flip.h"
__global__ void kernel(int *data, int has_barrier) {
    __shared__ int tile[64];
    tile[threadIdx.x] = threadIdx.x + __CUDA_ARCH_LIST__;
    if (has_barrier) __syncthreads();
    data[threadIdx.x] = tile[63 - threadIdx.x];
}
void flip(int *data, int has_barrier) {
    kernel<<<1, 64>>>(data, has_barrier);
}
SOURCE
cat >main.cpp <<'SOURCE'
#include "flip.h"
#include <cstdio>
#include <cuda_runtime.h>
int main(int count, char **) {
    int *data, first;
    cudaMalloc(&data, 256);
    flip(data, count == 1);
    cudaMemcpy(&first, data, 4, cudaMemcpyDeviceToHost);
    printf("%d\n", first);
    return count - 1;
}
SOURCE
cat >Makefile <<'RULES'
.RECIPEPREFIX = >
app: main.o flip.o
> $(NVCC) -arch=sm_86 $^ -o $@ -lcudart -lcufft
%.o: %.cu
> $(NVCC) -O2 -arch=sm_86 -I include -MMD -dc $<
%.o: %.cpp
> $(NVCC) -Iinclude -c $< -o $@
RULES
check make --silent -j2 NVCC="$build/warpglass nvcc"
check grep -q 'include/flip.h' flip.d
check test "$(./app)" = 963
check test "$(./app one two >/dev/null || echo $?)" = 2
expect 0 '' check ./app --report report.json
check reports '.totals[0] | .kernel == "kernel" and .line == 9'
expect_race ./app
expect 0 'flip.cu' explain ./app --element 'data[1]'
expect 2 'not linked by this version' check /bin/true
expect 2 'does not compile' nvcc -c flip.cu

cat >CMakeLists.txt <<'RULES'
cmake_minimum_required(VERSION 3.20)
project(homework CXX CUDA)
add_executable(homework main.cpp flip.cu)
target_include_directories(homework PRIVATE include ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
RULES
check cmake -B made --log-level=ERROR -DCMAKE_CUDA_COMPILER="$build/warpglass-nvcc"
check cmake --build made -j2
check test "$(made/homework)" = 963
expect_race made/homework
finish
