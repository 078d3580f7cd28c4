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
    atomicExch(&data[threadIdx.x], tile[63 - threadIdx.x]);
}
void flip(int *data, int has_barrier) {
    kernel<<<1, 64>>>(data, has_barrier);
}
SOURCE
cat >main.cpp <<'SOURCE'
#include "flip.h"
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
int main(int count, char **) {
    int *data, first;
    cudaMalloc(&data, count == 4 ? 252 : 256);
#ifndef ONLY_SUPPORTED_CALLS
    if (count == 5) cudaIpcCloseMemHandle(data);
#endif
    if (count == 6) return system("true");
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
> $(NVCC) -O2 -arch=sm_86 -I include -I $(TOOLKIT)/include -Xcompiler -fPIC -MMD -dc $<
%.o: %.cpp
> $(NVCC) -Iinclude -c $< -o $@
RULES
toolkit=$(dirname "$("$build/warpglass" nvcc --dryrun -c flip.cu 2>&1 | sed -n 's/^#. INCLUDES="-I\([^"]*\)".*/\1/p')")
check make --silent -j2 NVCC="$build/warpglass nvcc" TOOLKIT="$toolkit"
check grep -q 'include/flip.h' flip.d
check test "$(./app)" = 963
check test "$(./app one two >/dev/null || echo $?)" = 2
expect 0 '' check ./app --report report.json
check reports '.totals[0] | .kernel == "kernel" and .line == 9'
expect_race ./app
expect 0 'flip.cu' explain ./app --element 'data[1]'
expect 2 'not linked by this version' check /bin/true
expect 2 'does not compile' nvcc -c flip.cu

# The toolkit's folder was named by -I, and still a finding stands at the user's line.
expect 1 'flip.cu:6: error: out-of-bounds' check ./app -- one element short

# A shared library may have the kernels, and a name that starts as NVIDIA's do.
mkdir lib
expect 0 '' nvcc -shared flip.o -o lib/libcudautils.so
expect 0 '' nvcc main.o -Llib -lcudautils -Xlinker "-rpath,$PWD/lib" -o shared
check test "$(./shared)" = 963
expect 0 '' check ./shared --report report.json
check reports '.totals[0] | (.file | endswith("flip.cu")) and .line == 9'
expect_race ./shared
expect 0 'flip.cu' explain ./shared --element 'data[1]'

cat >CMakeLists.txt <<'RULES'
cmake_minimum_required(VERSION 3.20)
project(homework CXX CUDA)
add_executable(homework main.cpp flip.cu)
target_compile_definitions(homework PRIVATE ONLY_SUPPORTED_CALLS)
target_include_directories(homework PRIVATE include ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
find_package(CUDAToolkit REQUIRED)
add_executable(dynamic main.cpp ${PROJECT_SOURCE_DIR}/flip.o)
target_include_directories(dynamic PRIVATE include)
target_link_libraries(dynamic CUDA::cudart)
add_executable(static main.cpp ${PROJECT_SOURCE_DIR}/flip.o)
target_include_directories(static PRIVATE include)
target_link_libraries(static CUDA::cudart_static)
RULES
check cmake -B made --log-level=ERROR -DCMAKE_CUDA_COMPILER="$build/warpglass-nvcc"
check cmake --build made -j2
check test "$(made/homework)" = 963
expect_race made/homework

# g++ has linked these two with NVIDIA's own runtime.
check test "$(made/dynamic)" = 963
expect_race made/dynamic
expect 3 'cudaIpcCloseMemHandle' check made/dynamic -- a call that is_missing
expect 0 'nothing found' check made/dynamic -- it starts one more program
expect 2 'static runtime' check made/static

printf '__global__ void kernel() {}\nint main() { return 0; }\n' >usage.cu
expect 3 'nothing was checked' check usage.cu
finish
